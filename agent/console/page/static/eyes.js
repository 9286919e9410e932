// The two eye pictures, with a ring and a name on each thing that the robot detected.

export async function showEyes({ pictures, marks, fresh }) {
  const canvases = document.querySelectorAll(".eye canvas");
  const images = pictures.map((jpeg) =>
    Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}` }),
  );
  await Promise.all(images.map((image) => new Promise((loaded) => (image.onload = loaded))));
  images.forEach((image, eye) => {
    const canvas = canvases[eye],
      shown = canvas.clientWidth || 320;
    const width = Math.round(shown * devicePixelRatio),
      height = Math.round((width * image.height) / image.width);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d", { alpha: false });
    pen.resetTransform();
    pen.drawImage(image, 0, 0, width, height);
    pen.translate(width / 2, height / 2);
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {
      font: "500 11px Roboto, sans-serif",
      textAlign: "center",
      textBaseline: "middle",
      lineJoin: "round",
    });
    pen.setLineDash([]);
    outline(pen, new Path2D("M-6 0H6M0 -6V6"), 0.8);
    const places = marks[eye].map(({ at }) => at.map((share) => share * shown)),
      taken = [...places];
    pen.setLineDash(fresh ? [] : [3, 3]);
    marks[eye].forEach(({ name }, i) => {
      const ring = new Path2D();
      ring.arc(...places[i], name ? 9 : 6, 0, 2 * Math.PI);
      outline(pen, ring, 1.3);
    });
    pen.setLineDash([]);
    Object.assign(pen, { strokeStyle: "#16203a", lineWidth: 3, fillStyle: "#fff" });
    marks[eye].forEach(({ name }, i) => {
      if (!name) return;
      const half = pen.measureText(name).width / 2,
        [x, y] = places[i];
      const spots = [
        [x, y - 18],
        [x, y + 18],
        [x + half + 13, y],
        [x - half - 13, y],
      ];
      const isFree = ([u, v]) =>
        taken.every(([p, q]) => Math.abs(p - u) > half + 12 || Math.abs(q - v) > 13);
      const spot = spots.find(isFree) ?? spots[0];
      taken.push(spot);
      pen.strokeText(name, ...spot);
      pen.fillText(name, ...spot);
    });
    canvas.dataset.marks = marks[eye]
      .map((mark) => mark.name)
      .join(" ")
      .trim();
  });
}

function outline(pen, path, width) {
  Object.assign(pen, { strokeStyle: "#16203a99", lineWidth: width + 1.8 }).stroke(path);
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: width }).stroke(path);
}
