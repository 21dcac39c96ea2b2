// Where cards go. They stand in columns and each takes its own stretch of one, so labels cannot
// overlap. A card that has a place keeps it: new ones take the nearest room beside a neighbour.

export const COLUMN = 286;
const GAP = 12;
const GROUP_GAP = 10;
const TALLEST_STACK = 760;
const FAR = 1e6;
const COST_OF_A_COLUMN = 420;

/** @typedef {{id: string, height: number, above: number, below: number}} Box */
/** @typedef {{x: number, y: number}} Point */

/** The stretches of each column that are taken. */
class Room {
  /** @type {Map<number, [number, number][]>} */
  taken = new Map();

  /** @param {Box} box @param {Point} at It may have been dragged between two columns. */
  take(box, at) {
    const half = box.height / 2;
    for (const column of new Set([Math.floor(at.x / COLUMN), Math.ceil(at.x / COLUMN)])) {
      const stretches = this.taken.get(column) ?? [];
      stretches.push([at.y - half - box.above - GAP / 2, at.y + half + box.below + GAP / 2]);
      this.taken.set(column, stretches);
    }
  }

  /** The free top nearest to `wanted`. @param {number} column @param {number} wanted @param {number} height */
  nearest(column, wanted, height) {
    const stretches = this.taken.get(column) ?? [];
    const edges = stretches.flatMap(([top, end]) => [end + GROUP_GAP, top - height - GROUP_GAP]);
    const tops = [wanted, ...edges].sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted));
    const isFree = (/** @type {number} */ at) =>
      stretches.every(([top, end]) => at >= end || at + height <= top);
    return tops.find(isFree) ?? wanted;
  }
}

/** @param {Box[]} boxes @param {number} gap */
const heightOf = (boxes, gap = GAP) =>
  boxes.reduce((sum, box) => sum + box.above + box.height + box.below + gap, 0);

/**
 * The places of all boxes.
 * @param {Box[]} boxes
 * @param {Picture} picture
 * @param {Map<string, Point>} fixed
 */
export function arrange(boxes, picture, fixed) {
  const places = new Map(fixed);
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const room = new Room();
  for (const box of boxes) {
    const at = places.get(box.id);
    if (at) room.take(box, at);
  }

  /** @param {Box[]} stack @param {number} column @param {number} top */
  function put(stack, column, top, gap = GAP) {
    for (const box of stack) {
      const at = { x: column * COLUMN, y: top + gap / 2 + box.above + box.height / 2 };
      places.set(box.id, at);
      room.take(box, at);
      top += heightOf([box], gap);
    }
  }

  /** @param {Box[]} group @param {number} first @param {number} side @param {number} middle */
  function putNear(group, first, side, middle) {
    for (const stack of stacksOf(group)) {
      const height = heightOf(stack);
      const wanted = middle - height / 2;
      // The stacks of a large group belong side by side.
      const columnCost = heightOf(group) > TALLEST_STACK ? COLUMN / 4 : COST_OF_A_COLUMN;
      let best = { cost: Infinity, column: first, top: wanted };
      for (let step = 0; step * columnCost < best.cost; step++) {
        const column = first + step * side;
        const top = room.nearest(column, wanted, height);
        const cost = step * columnCost + Math.abs(top - wanted);
        if (cost < best.cost) best = { cost, column, top };
      }
      put(stack, best.column, best.top);
    }
  }

  const { beside, replaced } = relations(picture);
  /** The unplaced boxes, each memory followed by those that it replaced. @param {string[]} ids */
  function waiting(ids) {
    const ordered = new Set();
    const add = (/** @type {string} */ id) => {
      if (ordered.has(id) || places.has(id)) return;
      ordered.add(id);
      replaced.get(id)?.forEach(add);
    };
    const older = new Set(ids.flatMap((id) => replaced.get(id) ?? []));
    [...ids.filter((id) => !older.has(id)), ...ids].forEach(add);
    return [...ordered].flatMap((id) => byId.get(id) ?? []);
  }

  const columns = (picture.columns ?? []).map((column) => column.ids);
  columns.forEach((ids, column) => {
    put(waiting(ids), column, Math.max(...(room.taken.get(column) ?? [[0]]).flat()), GAP + 4);
  });
  // Any other card there would cover the heading, or be read under it.
  for (const column of columns.keys()) room.taken.get(column)?.push([-FAR, FAR]);

  const queue = [...places.keys()];
  for (let next = 0; places.size < boxes.length; next++) {
    if (next === queue.length) {
      // Nothing placed leads to the rest.
      const rest = boxes.filter((box) => !places.has(box.id));
      const stack = waiting([(rest.find((box) => box.id === picture.focus) ?? rest[0]).id]);
      putNear(stack, 0, 1, 0);
      queue.push(...stack.map((box) => box.id));
    }
    const at = /** @type {Point} */ (places.get(queue[next]));
    for (const side of [0, -1, 1]) {
      const near = (beside.get(queue[next]) ?? []).filter((other) => other.side === side);
      const group = waiting(near.map((other) => other.id));
      const middle = side ? at.y : at.y - heightOf(group);
      putNear(group, Math.round(at.x / COLUMN) + side, side || 1, middle);
      queue.push(...group.map((box) => box.id));
    }
  }
  return places;
}

/** Edges run left to right, but a remark and its subject each go right of whichever came first. @param {Picture} picture */
function relations(picture) {
  /** @type {Map<string, {id: string, side: number}[]>} */
  const beside = new Map(picture.nodes.map((node) => [node.id, []]));
  /** @type {Map<string, string[]>} */
  const replaced = new Map();
  for (const { source, target, type } of picture.edges) {
    const isRemark = type === "ABOUT" || type === "MENTIONS";
    const stacked = type === "SUPERSEDES" || type === "CONFLICTS";
    const side = stacked ? 0 : 1;
    beside.get(source)?.push({ id: target, side });
    beside.get(target)?.push({ id: source, side: isRemark ? side : -side });
    if (stacked) replaced.set(source, [...(replaced.get(source) ?? []), target]);
  }
  const order = new Map(picture.nodes.map((node, index) => [node.id, index]));
  for (const near of beside.values())
    near.sort((a, b) => (order.get(a.id) ?? 0) - (order.get(b.id) ?? 0));
  return { beside, replaced };
}

/** A large group is cut into stacks that make a block about as wide as the screen is. @param {Box[]} group */
function stacksOf(group) {
  const most = Math.max(TALLEST_STACK, Math.sqrt(heightOf(group) * COLUMN * 0.8));
  /** @type {Box[][]} */
  const stacks = [];
  let height = Infinity;
  for (const box of group) {
    if (height > most) {
      stacks.push([]);
      height = 0;
    }
    stacks[stacks.length - 1].push(box);
    height += heightOf([box]);
  }
  return stacks;
}

/**
 * The edges that would cross other cards and that hold nothing together. They show on hover.
 * @param {PictureEdge[]} edges @param {(edge: PictureEdge) => boolean} isFar
 */
export function dispensable(edges, isFar) {
  /** @type {Map<string, string>} */
  const joinedTo = new Map();
  const rootOf = (/** @type {string} */ id) => {
    let root = id;
    for (let next = joinedTo.get(root); next; next = joinedTo.get(root)) root = next;
    if (root !== id) joinedTo.set(id, root);
    return root;
  };
  const joins = (/** @type {PictureEdge} */ { source, target }) => {
    const [one, other] = [rootOf(source), rootOf(target)];
    if (one !== other) joinedTo.set(one, other);
    return one !== other;
  };
  const isNeeded = (/** @type {PictureEdge} */ edge) =>
    !isFar(edge) || edge.proof || edge.type === "SUPERSEDES" || edge.type === "CONFLICTS";
  edges.filter(isNeeded).forEach(joins);
  return new Set(edges.filter((edge) => !isNeeded(edge) && !joins(edge)));
}
