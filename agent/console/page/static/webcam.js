// The browser's camera. Pictures go to the console one at a time; a skeleton comes back for each.

const WIDTH = 480;
const COUNT_FROM = 3;
const REFUSALS = {
  NotAllowedError:
    "The browser was not allowed to use the camera. Allow it in the address bar, and try again.",
  NotFoundError: "The browser found no camera.",
  NotReadableError: "Another program is using the camera.",
};

export class Webcam {
  constructor(root, send) {
    Object.assign(this, {
      root,
      send,
      video: root.querySelector("video"),
      overlay: root.querySelector("canvas"),
    });
    this.arm = document.querySelector("#arm");
    this.name = root.querySelector("input");
    this.arm.onchange = () => this.#tell({ arm: this.arm.value });
    this.name.onkeydown = ({ key }) => key === "Enter" && this.state === "on" && this.record();
    document.addEventListener("click", ({ target }) => {
      const { webcam } = target.closest("button")?.dataset ?? {};
      if (webcam) this[webcam]();
    });
    this.#become("off");
  }

  async start(name = "") {
    this.name.value = name;
    if (this.state !== "off") return;
    this.#become("starting", "Waiting for the camera…");
    try {
      this.stream = await navigator.mediaDevices.getUserMedia({
        video: { width: 640, height: 480 },
      });
    } catch (error) {
      return this.#fail(REFUSALS[error.name] ?? `The camera could not be opened: ${error.message}`);
    }
    if (this.state === "off") return this.stop();
    this.stream.getTracks()[0].onended = () => this.#fail("The camera was disconnected.");
    this.video.srcObject = this.stream;
    this.#say("Loading the network that finds people…");
    const socket = (this.socket = new WebSocket(
      new URL("api/camera", location.href.replace(/^http/, "ws")),
    ));
    socket.onmessage = ({ data }) => socket === this.socket && this.#heard(JSON.parse(data));
    socket.onclose = () =>
      socket === this.socket && this.#fail("The camera's connection was lost.");
  }

  stop() {
    clearInterval(this.clock);
    this.stream?.getTracks().forEach((track) => track.stop());
    this.socket?.close();
    this.stream = this.socket = this.video.srcObject = null;
    this.overlay.width = 0;
    this.#become("off");
  }

  record() {
    let seconds = -COUNT_FROM;
    const show = () => {
      if (seconds === 0) this.#tell({ record: true });
      if (seconds < 0) this.#become("counting", `Get ready: ${-seconds}`);
      else this.#become("recording", `Recording, ${seconds} s`);
      seconds += 1;
    };
    this.clock = setInterval(show, 1000);
    show();
    this.root.querySelector("[data-webcam=finish]").focus();
  }

  finish() {
    clearInterval(this.clock);
    if (this.state === "recording") this.#tell({ record: false, name: this.name.value.trim() });
    this.#become("on");
    this.root.querySelector("[data-webcam=record]").focus();
  }

  #heard({ ready, notice, error, demonstration, points, bones, seen }) {
    if (notice) this.#say(notice);
    if (error) this.state === "starting" ? this.#fail(error) : this.send("complain", error);
    if (demonstration) {
      this.name.value = "";
      this.send("recorded", demonstration.id);
    }
    if (ready) {
      this.#tell({ arm: this.arm.value });
      this.#become("on");
    }
    if (seen !== undefined) {
      this.#drawSkeleton(points ?? {}, bones ?? []);
      this.root.dataset.seen = seen;
      if (this.state === "on")
        this.#say(
          seen
            ? `Following your ${this.arm.value} arm`
            : "Step back until your shoulders and arm are in view",
        );
    }
    if (ready || seen !== undefined)
      this.video.requestVideoFrameCallback(() => this.#sendPicture());
  }

  #sendPicture() {
    const { video, socket } = this,
      canvas = (this.scratch ??= document.createElement("canvas"));
    if (!socket) return;
    Object.assign(canvas, {
      width: WIDTH,
      height: Math.round((WIDTH * video.videoHeight) / video.videoWidth),
    });
    canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
    // toBlob waits for the browser to be idle, which on a busy computer is seldom.
    const jpeg = atob(canvas.toDataURL("image/jpeg", 0.8).split(",")[1]);
    if (socket.readyState === WebSocket.OPEN)
      socket.send(Uint8Array.from(jpeg, (c) => c.charCodeAt(0)));
  }

  #drawSkeleton(points, bones) {
    const { width, height } = Object.assign(this.overlay, {
      width: this.scratch.width,
      height: this.scratch.height,
    });
    const pen = Object.assign(this.overlay.getContext("2d"), { lineCap: "round" });
    const at = (joint) => [points[joint][0] * width, points[joint][1] * height];
    for (const [from, to] of bones.filter((bone) => bone.every((joint) => points[joint]))) {
      const followed = [from, to].every(
        (joint) => joint.includes(this.arm.value) && !joint.includes("hip"),
      );
      const bone = new Path2D(`M${at(from)}L${at(to)}`);
      Object.assign(pen, { strokeStyle: "#16203a", lineWidth: followed ? 9 : 5 }).stroke(bone);
      Object.assign(pen, {
        strokeStyle: followed ? "#5eead4" : "#fff",
        lineWidth: followed ? 6 : 2.5,
      }).stroke(bone);
    }
    this.overlay.dataset.joints = Object.keys(points).length;
  }

  #tell(message) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  #fail(why) {
    this.stop();
    this.send("complain", why);
  }

  #become(state, words = "") {
    if ((state === "off") !== (this.state === "off")) this.send("cover_eyes", state !== "off");
    document.body.dataset.camera = this.state = state;
    this.#say(words);
  }

  #say(words) {
    const line = this.root.querySelector("[role=status]");
    if (line.textContent !== words) line.textContent = words;
  }
}
