// A viewpoint that circles the scene, turned by mouse, touch or keys. z is up.

const VIEWS = {
  front: [0, 0.3],
  side: [-1.57, 0.2],
  top: [0, 1.45],
  table: [-0.62, 0.46],
  between: [-1.2, 0.2],
  facing: [-0.35, 0.12],
}; // yaw and pitch
const FOCAL = 2.1; // in heights of the picture
const KEYS = {
  ArrowLeft: [-0.15, 0],
  ArrowRight: [0.15, 0],
  ArrowUp: [0, 0.1],
  ArrowDown: [0, -0.1],
};
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export class Orbit {
  constructor(canvas, changed) {
    Object.assign(this, { changed, zoom: 1, shift: [0, 0, 0], angles: null });
    canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId) || !this.camera) return;
      if (event.shiftKey || event.buttons > 1)
        this.#slide(event.movementX, event.movementY, canvas.clientHeight);
      else this.#turn(-event.movementX / 160, event.movementY / 160);
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.closer(Math.exp(-clamp(event.deltaY, -100, 100) / 600));
    });
    canvas.addEventListener("keydown", (event) => {
      if (event.key in KEYS) this.#turn(...KEYS[event.key]);
      else if ("+=-".includes(event.key) && !event.ctrlKey && !event.metaKey)
        this.closer(event.key === "-" ? 0.85 : 1.18);
      else return;
      event.preventDefault();
    });
  }

  look(view) {
    Object.assign(this, { zoom: 1, shift: [0, 0, 0], angles: VIEWS[view] });
    this.changed();
  }

  closer(factor) {
    this.zoom = clamp(this.zoom * factor, 0.3, 4);
    this.changed();
  }

  frame({ focus }, aspect) {
    const [yaw, pitch] = (this.shown = this.angles ?? VIEWS[focus.view]);
    const forward = [
      -Math.cos(yaw) * Math.cos(pitch),
      -Math.sin(yaw) * Math.cos(pitch),
      -Math.sin(pitch),
    ];
    const right = [-Math.sin(yaw), Math.cos(yaw), 0];
    const down = [
      Math.cos(yaw) * Math.sin(pitch),
      Math.sin(yaw) * Math.sin(pitch),
      -Math.cos(pitch),
    ];
    this.distance = (2 * FOCAL * focus.radius) / this.zoom / Math.min(1, aspect);
    const eye = focus.centre.map((value, i) => value + this.shift[i] - this.distance * forward[i]);
    return (this.camera = { eye, right, down, forward, focal: FOCAL });
  }

  // Where a point appears, from the middle of the picture, in its heights; and how far away it is.
  project(point) {
    const { eye, right, down, forward } = this.camera;
    const along = (way) => way.reduce((sum, value, i) => sum + value * (point[i] - eye[i]), 0);
    const away = along(forward);
    return [(FOCAL * along(right)) / away, (FOCAL * along(down)) / away, away / FOCAL];
  }

  // The point at a height that appears there, or null above the horizon.
  pointAt(u, v, height) {
    const { eye, right, down, forward } = this.camera;
    const ray = forward.map((value, i) => value + (u * right[i] + v * down[i]) / FOCAL);
    const far = (height - eye[2]) / ray[2];
    return far > 0 ? [eye[0] + far * ray[0], eye[1] + far * ray[1]] : null;
  }

  #turn(yaw, pitch) {
    const from = this.angles ?? this.shown ?? VIEWS.table;
    this.angles = [from[0] + yaw, clamp(from[1] + pitch, 0.05, 1.55)];
    this.changed();
  }

  #slide(x, y, height) {
    const { right, down } = this.camera,
      scale = this.distance / FOCAL / height;
    this.shift = this.shift.map((value, i) =>
      clamp(value - scale * (x * right[i] + y * down[i]), -1, 1),
    );
    this.changed();
  }
}
