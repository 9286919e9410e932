// Files chosen, or dropped anywhere on the page, go to the same address as a script's.

export function acceptFiles(send, showList) {
  const input = document.querySelector("#file"),
    progress = document.querySelector("#uploading");
  const kind = document.querySelector("#as");
  let replaces = null;

  async function upload(files) {
    showList();
    for (const file of files) {
      const query = new URLSearchParams({
        filename: file.name,
        arm: document.querySelector("#arm").value,
      });
      if (kind.value) query.set("as", kind.value);
      for (const { id, value } of document.querySelectorAll(".filmed > *"))
        if (value && kind.value === "task") query.set(id, value);
      if (replaces) query.set("replaces", replaces);
      replaces = null;
      progress.querySelector("span").textContent = `Sending ${file.name}`;
      progress.hidden = false;
      const refusal = await post(
        `api/demonstrations?${query}`,
        file,
        progress.querySelector("progress"),
      );
      progress.hidden = true;
      const cause = refusal.replace(`${file.name}: `, "");
      if (cause) send("complain", `${file.name} was not taken: ${cause}`);
    }
  }

  document.addEventListener("click", ({ target }) => {
    const { choose } = target.closest("button")?.dataset ?? {};
    if (choose === undefined) return;
    replaces = choose;
    input.click();
  });
  input.oncancel = () => (replaces = null);
  input.onchange = () => {
    upload([...input.files]);
    input.value = "";
  };
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files") || event.target.closest?.(".cm-editor"))
        return;
      event.preventDefault();
      document.body.dataset.dropping = name === "dragover";
      if (name === "drop") upload([...event.dataTransfer.files]);
    });
  }
}

// Returns why a file was refused, if it was. Unlike fetch, this request can tell its progress.
function post(address, file, bar) {
  return new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    bar.value = 0;
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
    request.onload = () =>
      resolve(request.status < 300 ? "" : (request.response?.error ?? `error ${request.status}`));
    request.onerror = () => resolve("it could not be sent; it may be a folder, or too large");
    request.open("POST", address);
    request.send(file);
  });
}
