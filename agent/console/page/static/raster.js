// Triangles into pixels, with a depth buffer. It needs no WebGL, so it draws the same everywhere,
// and without a graphics card it costs a fraction of what WebGL's emulation does.

const NEAR = 0.03;
const LIGHT = [0.12, -0.52, 0.85];
const SHADOW_SLANT = [-0.08, -0.3];
const BARE = 0,
  SOLID = 1,
  TOP = 2,
  SHADED = 3;

export class Raster {
  constructor(width, height) {
    Object.assign(this, { width, height, image: new ImageData(width, height) });
    const size = width * height;
    this.now = [
      new Uint32Array(this.image.data.buffer),
      new Float32Array(size),
      new Uint8Array(size),
    ];
    [this.colour, this.depth, this.kind] = this.now;
    this.kept = this.now.map((layer) => layer.slice());
    this.screen = new Float32Array(0);
  }

  // The room and the table are drawn once for each viewpoint, and kept.
  drawRoom(camera, cast, poses) {
    this.depth.fill(0);
    this.kind.fill(BARE);
    this.#paintFloor(camera, cast);
    cast.parts.forEach((part, i) => part.still && this.#drawPart(camera, part, poses, 12 * i));
    this.kept.forEach((layer, i) => layer.set(this.now[i]));
  }

  draw(camera, cast, poses) {
    this.now.forEach((layer, i) => layer.set(this.kept[i]));
    const ground = cast.table ? 0 : cast.floor;
    cast.parts.forEach((part, i) => {
      if (!part.still && poses[12 * i + 2] > ground + 0.004)
        this.#drawPart(camera, part, poses, 12 * i, ground, cast.table ? TOP : BARE);
    });
    cast.parts.forEach((part, i) => part.still || this.#drawPart(camera, part, poses, 12 * i));
  }

  #paintFloor({ eye, right, down, forward, focal }, { floor, focus }) {
    const { width, height, colour } = this;
    const f = focal * height;
    for (let y = 0; y < height; y++) {
      const v = (y - height / 2) / f,
        tone = y / height;
      const r = 243 - 14 * tone,
        g = 246 - 12 * tone,
        b = 251 - 8 * tone;
      const far = (floor - eye[2]) / (forward[2] + v * down[2]);
      const x0 = eye[0] + far * (forward[0] + v * down[0]) - focus.centre[0];
      const y0 = eye[1] + far * (forward[1] + v * down[1]) - focus.centre[1];
      for (let x = 0, at = y * width; x < width; x++, at++) {
        const u = (far * (x - width / 2)) / f;
        const dx = x0 + u * right[0],
          dy = y0 + u * right[1];
        const fade = far > 0 ? Math.max(0, 1 - (dx * dx + dy * dy) / 4) ** 2 : 0;
        colour[at] = pack(r - 24 * fade, g - 20 * fade, b - 13 * fade);
      }
    }
  }

  // With a `ground`, what is drawn is the part's shadow at that height, on pixels of the kind `on`.
  #drawPart({ eye, right, down, forward, focal }, part, m, o, ground, on) {
    const { points, normals, faces } = part.mesh;
    const count = points.length / 3,
      f = focal * this.height,
      shadow = ground !== undefined;
    if (this.screen.length < 4 * count) this.screen = new Float32Array(4 * count);
    const screen = this.screen;
    const own = (way) =>
      [3, 4, 5].map((k) => way[0] * m[o + k] + way[1] * m[o + k + 3] + way[2] * m[o + k + 6]);
    const [lx, ly, lz] = own(LIGHT),
      [fx, fy, fz] = own(forward);
    for (let i = 0; i < count; i++) {
      const px = points[3 * i],
        py = points[3 * i + 1],
        pz = points[3 * i + 2];
      let x = m[o] + m[o + 3] * px + m[o + 4] * py + m[o + 5] * pz;
      let y = m[o + 1] + m[o + 6] * px + m[o + 7] * py + m[o + 8] * pz;
      let z = m[o + 2] + m[o + 9] * px + m[o + 10] * py + m[o + 11] * pz;
      if (shadow) {
        x -= (z - ground) * SHADOW_SLANT[0];
        y -= (z - ground) * SHADOW_SLANT[1];
        z = ground;
      }
      ((x -= eye[0]), (y -= eye[1]), (z -= eye[2]));
      const away = x * forward[0] + y * forward[1] + z * forward[2];
      const near = away > NEAR ? 1 / away : 0;
      screen[4 * i] = this.width / 2 + f * near * (x * right[0] + y * right[1]);
      screen[4 * i + 1] = this.height / 2 + f * near * (x * down[0] + y * down[1] + z * down[2]);
      screen[4 * i + 2] = near;
      const nx = normals[3 * i],
        ny = normals[3 * i + 1],
        nz = normals[3 * i + 2];
      const facing = Math.abs(nx * fx + ny * fy + nz * fz);
      screen[4 * i + 3] = part.top
        ? 1.06
        : 0.63 + 0.34 * (nx * lx + ny * ly + nz * lz) + 0.14 * facing;
    }
    const [r, g, b] = part.colour,
      kind = part.top ? TOP : SOLID;
    for (let i = 0; i < faces.length; i += 3)
      this.#fill(4 * faces[i], 4 * faces[i + 1], 4 * faces[i + 2], r, g, b, kind, shadow ? on : -1);
  }

  #fill(a, b, c, red, green, blue, own, shadowOn) {
    const { screen: s, width, height, colour, depth, kind } = this;
    const ax = s[a],
      ay = s[a + 1],
      ux = s[b] - ax,
      uy = s[b + 1] - ay,
      vx = s[c] - ax,
      vy = s[c + 1] - ay;
    const area = ux * vy - uy * vx;
    if (!(area < 0) || !s[a + 2] || !s[b + 2] || !s[c + 2]) return;
    const uz = s[b + 2] - s[a + 2],
      vz = s[c + 2] - s[a + 2],
      ul = s[b + 3] - s[a + 3],
      vl = s[c + 3] - s[a + 3];
    const zx = (uz * vy - vz * uy) / area,
      zy = (vz * ux - uz * vx) / area;
    const lx = (ul * vy - vl * uy) / area,
      ly = (vl * ux - ul * vx) / area;
    let high = a,
      middle = b,
      low = c,
      t;
    if (s[middle + 1] < s[high + 1]) ((t = high), (high = middle), (middle = t));
    if (s[low + 1] < s[middle + 1]) ((t = low), (low = middle), (middle = t));
    if (s[middle + 1] < s[high + 1]) ((t = high), (high = middle), (middle = t));
    const x0 = s[high],
      y0 = s[high + 1],
      x1 = s[middle],
      y1 = s[middle + 1],
      x2 = s[low],
      y2 = s[low + 1];
    const long = (x2 - x0) / (y2 - y0),
      upper = (x1 - x0) / (y1 - y0),
      lower = (x2 - x1) / (y2 - y1);
    for (let y = Math.max(0, Math.ceil(y0)) | 0, end = Math.min(height, y2); y < end; y++) {
      const one = x0 + (y - y0) * long,
        other = y < y1 ? x0 + (y - y0) * upper : x1 + (y - y1) * lower;
      const first = Math.ceil(Math.max(0, Math.min(one, other))) | 0;
      const stop = y * width + (Math.ceil(Math.min(width, Math.max(0, one, other))) | 0);
      let at = y * width + Math.min(first, width);
      if (shadowOn >= 0) {
        for (; at < stop; at++) {
          if (kind[at] !== shadowOn) continue;
          kind[at] = SHADED;
          colour[at] -= (colour[at] >>> 3) & 0x1f1f1f;
        }
        continue;
      }
      let z = s[a + 2] + (first - ax) * zx + (y - ay) * zy,
        light = s[a + 3] + (first - ax) * lx + (y - ay) * ly;
      for (; at < stop; at++, z += zx, light += lx) {
        if (z <= depth[at]) continue;
        depth[at] = z;
        kind[at] = own;
        colour[at] = pack(red * light, green * light, blue * light);
      }
    }
  }
}

function pack(r, g, b) {
  return (
    0xff000000 | ((b < 255 ? b : 255) << 16) | ((g < 255 ? g : 255) << 8) | (r < 255 ? r : 255)
  );
}
