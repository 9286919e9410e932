// A handle over each toy, by which the mouse or the arrow keys become the caregiver's hand.

const STEP = 0.02; // [m] for each press of an arrow
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Toys {
  constructor(root, orbit, send) {
    Object.assign(this, { root, orbit, send, toys: [], held: null });
    this.layer = root.querySelector(".handles");
    this.ghost = root.querySelector(".ghost");
  }

  place(cast, poses) {
    if (cast !== this.cast) {
      const old = new Map(this.toys.map((toy) => [toy.name, toy.handle]));
      this.cast = cast;
      this.toys = cast.toys.map((toy) => ({
        ...toy,
        handle: old.get(toy.name) ?? this.#handle(toy.name),
      }));
      old.forEach((handle, name) => this.#named(name) || handle.remove());
    }
    for (const toy of this.toys) toy.at = [...poses.subarray(12 * toy.part, 12 * toy.part + 3)];
    if (document.body.dataset.tab !== "teach") return;
    for (const toy of this.toys) {
      const above = ({ at, size }) =>
        at[2] > toy.at[2] + size / 2 &&
        Math.hypot(at[0] - toy.at[0], at[1] - toy.at[1]) < toy.size / 2;
      toy.handle.hidden = toy.flat || (!this.held && this.toys.some(above));
      this.#put(toy.handle, toy.at, toy.size);
    }
  }

  #named(name) {
    return this.toys.find((toy) => toy.name === name);
  }

  #put(element, point, size) {
    const [u, v, away] = this.orbit.project(point),
      { clientWidth: width, clientHeight: height } = this.root;
    element.style.translate = `${Math.round(width / 2 + u * height)}px ${Math.round(height / 2 + v * height)}px`;
    element.style.setProperty(
      "--size",
      `${Math.max(26, Math.round((1.7 * size * height) / away))}px`,
    );
  }

  #handle(name) {
    const handle = Object.assign(document.createElement("button"), { className: "handle" });
    handle.dataset.toy = name;
    handle.ariaLabel = `Move ${name}: drag it, or press Enter, the arrow keys, and Enter again`;
    handle.append(Object.assign(document.createElement("span"), { textContent: name }));
    handle.onpointerdown = (event) => {
      handle.setPointerCapture(event.pointerId);
      this.#pick(name);
    };
    handle.onpointermove = (event) =>
      handle.hasPointerCapture(event.pointerId) && this.#point(event);
    handle.onlostpointercapture = handle.onblur = () => this.held?.name === name && this.#drop();
    handle.onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") this.held ? this.#drop() : this.#pick(name);
      else if (event.key in KEYS && this.held) this.#nudge(...KEYS[event.key]);
      else if (event.key === "Escape" && this.held) this.#drop(this.held.from);
      else return;
      event.preventDefault();
    };
    this.layer.append(handle);
    return handle;
  }

  #pick(name) {
    if (this.held) this.#drop();
    const { at, size } = this.#named(name);
    this.held = { name, size, from: at.slice(0, 2), free: at.slice(0, 2) };
    this.root.classList.add("carrying");
    this.send("pick", name);
    this.#carry(this.held.from);
  }

  #point({ clientX, clientY }) {
    if (!this.held) return;
    const box = this.root.getBoundingClientRect();
    const u = (clientX - box.left - box.width / 2) / box.height,
      v = (clientY - box.top - box.height / 2) / box.height;
    const under = this.#others().find((toy) => {
      const [x, y, away] = this.orbit.project(toy.at);
      return Math.hypot(x - u, y - v) < (0.75 * toy.size) / away;
    });
    const point = under?.at.slice(0, 2) ?? this.orbit.pointAt(u, v, this.held.size / 2);
    if (point) this.#carry(point);
  }

  #nudge(across, towards) {
    const [x, y] = this.orbit.camera.right,
      [fromX, fromY] = this.held.free;
    this.#carry([
      fromX + STEP * (across * x + towards * y),
      fromY + STEP * (across * y - towards * x),
    ]);
  }

  #others() {
    const solids = this.toys.filter((toy) => toy.name !== this.held.name && !toy.flat);
    return solids.sort((a, b) => b.at[2] - a.at[2]);
  }

  #carry(point) {
    const held = this.held,
      { x, y } = this.cast.table;
    held.free = [x, y].map(([low, high], i) => Math.min(high, Math.max(low, point[i])));
    const base = this.#others().find(
      (toy) => Math.hypot(...held.free.map((p, i) => p - toy.at[i])) < 0.6 * toy.size,
    );
    held.to = base ? base.at.slice(0, 2) : held.free;
    this.#put(
      this.ghost,
      [...held.to, (base ? base.at[2] + base.size / 2 : 0) + held.size / 2],
      held.size,
    );
    this.ghost.firstElementChild.textContent = base ? `${held.name} on ${base.name}` : held.name;
    this.send("move", ...held.to);
  }

  #drop(where = this.held.to) {
    this.send("drop", ...where);
    this.held = null;
    this.root.classList.remove("carrying");
  }
}
