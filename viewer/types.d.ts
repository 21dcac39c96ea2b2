/// <reference types="cytoscape" />
// What the picture tools send: see core/repobrain/model/results/pictures.py.

interface DrawnKind {
  title: string;
  layer: string;
  /** A file defines it. */
  symbol: boolean;
}

interface PictureNode {
  id: string;
  kind: string;
  label: string;
  detail?: string;
  status?: string;
  stale?: boolean;
  conflict?: boolean;
  scope?: string;
  mark?: string;
  /** On the map. */
  part?: { purpose: string; names: string; size: string };
}

interface PictureEdge {
  source: string;
  target: string;
  type: string;
  reason?: string;
  /** From 0 to 1, on an edge that sums up many. */
  weight?: number;
  /** It shows only while one of its ends is pointed at. */
  latent?: boolean;
  /** An answer rests on it. */
  proof?: boolean;
}

interface Picture {
  nodes: PictureNode[];
  edges: PictureEdge[];
  focus?: string;
  columns?: { title: string; layer: string; ids: string[] }[];
  /** How many neighbours were left out. */
  omitted?: number;
  moved?: string;
  /** These are of a map or a change. */
  title?: string;
  about?: string;
  counts?: Record<string, number>;
  sections?: Section[];
  blind_spots?: string[];
  /** The Decisions view has these, and no nodes. */
  statements?: Statement[];
}

interface Upkeep {
  expert: string;
  active: boolean;
  silo: boolean;
  recent: number;
  changed: string;
}

interface Statement {
  node: PictureNode;
  text: string;
  time: number;
  author: string;
  source: string;
  place: string;
  about: { id: string; name: string }[];
  successors: { id: string; reason: string; partly: boolean }[];
  note: string;
  conflicts: string[];
  maybe_replaced_by: string[];
}

interface Listing {
  path: string;
  file: string;
  first_line: number;
  span: [number, number];
  lines: [style: string, text: string][][];
  cut: boolean;
}

interface Stretch {
  line: number;
  count: number;
  node: PictureNode | null;
  author: string;
  date: string;
}

/** An icon of a kind, a line, or else a colour. */
interface LegendEntry {
  name: string;
  tone: string;
  kind?: string;
  line?: string;
}

interface Section {
  title: string;
  total: number;
  items: { node: PictureNode; remark: string }[];
}

interface Detail {
  node: PictureNode;
  title: string;
  facts: string[];
  url?: string | null;
  body?: string;
  sections: Section[];
  stale_reason?: string;
  provenance?: Section["items"];
  conflicts?: PictureNode[];
}

interface Project {
  id: string;
  name: string;
  path: string;
  revision: string;
  missing?: boolean;
}

type Part = Node | string | null | undefined | false;
type Child = Part | Part[];
