// The robot and its table, as sharp as this computer has time for.

import { Orbit } from "./orbit.js";
import { Raster } from "./raster.js";
import { Toys } from "./toys.js";

const BUDGET_MS = 9;
const STILL_MS = 250;
const MOST_PIXELS = 3.5e6;

export class Stage {
  constructor(root, send) {
    Object.assign(this, { root, meshes: {}, sharpness: 1, costs: [], rasters: {} });
    this.canvas = root.querySelector("canvas");
    this.orbit = new Orbit(this.canvas, () => this.#redraw());
    this.toys = new Toys(root, this.orbit, send);
    new ResizeObserver(() => this.#redraw()).observe(root);
    root.addEventListener("click", ({ target }) => {
      const { view, zoom } = target.closest("button")?.dataset ?? {};
      if (view) this.orbit.look(view);
      if (zoom) this.orbit.closer(Number(zoom));
    });
  }

  take({ cast, poses }) {
    if (cast) {
      for (const [name, { points, normals, faces }] of Object.entries(cast.shapes))
        this.meshes[name] = {
          points: new Float32Array(points),
          normals: new Float32Array(normals),
          faces: new Int32Array(faces),
        };
      cast.parts.forEach((part) => (part.mesh = this.meshes[part.shape]));
      this.cast = cast;
    }
    if (!poses) return;
    this.poses = new Float32Array(Uint8Array.from(atob(poses), (c) => c.charCodeAt(0)).buffer);
    this.#redraw();
  }

  #redraw() {
    this.asked ??= requestAnimationFrame(() => {
      this.asked = null;
      const started = performance.now();
      if (!this.#draw("moving", this.sharpness)) return;
      this.#adapt(performance.now() - started);
      this.canvas.dataset.frames = Number(this.canvas.dataset.frames ?? 0) + 1;
      clearTimeout(this.settling);
      this.settling = setTimeout(() => this.#draw("still", 2), STILL_MS);
    });
  }

  #draw(use, sharpness) {
    const { root, canvas, cast, poses } = this;
    if (!poses || !root.clientWidth || !root.clientHeight) return false;
    const scale = Math.min(
      sharpness,
      Math.sqrt(MOST_PIXELS / root.clientWidth / root.clientHeight),
    );
    const width = Math.ceil(root.clientWidth * scale),
      height = Math.ceil(root.clientHeight * scale);
    let raster = this.rasters[use];
    if (raster?.width !== width || raster.height !== height)
      raster = this.rasters[use] = new Raster(width, height);
    const camera = this.orbit.frame(cast, width / height);
    const room = JSON.stringify([camera, cast.table]);
    if (raster.room !== room) raster.drawRoom(camera, cast, poses);
    raster.room = room;
    raster.draw(camera, cast, poses);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    canvas.getContext("2d", { alpha: false }).putImageData(raster.image, 0, 0);
    this.toys.place(cast, poses);
    return true;
  }

  #adapt(cost) {
    if (this.costs.push(cost) < 20) return;
    const usual = this.costs.sort((a, b) => a - b)[8];
    this.costs = [];
    if (usual > BUDGET_MS) this.sharpness = Math.max(1, this.sharpness - 0.5);
    if (usual * (1 + 0.5 / this.sharpness) ** 2 < 0.7 * BUDGET_MS)
      this.sharpness = Math.min(2, this.sharpness + 0.5);
  }
}
