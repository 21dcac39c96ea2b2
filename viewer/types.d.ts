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
}

interface PictureEdge {
  source: string;
  target: string;
  type: string;
  reason?: string;
  /** From 0 to 1, on an edge that sums up many. */
  weight?: number;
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
}

type Part = Node | string | null | undefined | false;
type Child = Part | Part[];
