/// <reference types="cytoscape" />
// The page's own types. What the tools send is in types.d.ts.

interface PictureEdge extends Api.Line {
  /** An answer rests on it. */
  proof?: boolean;
}

/** What any view shows: a map, a change, the decisions or a neighbourhood. */
interface Picture extends Partial<Api.ProjectMap & Api.Change & Api.Timeline> {
  nodes: Api.Card[];
  edges: PictureEdge[];
}

/** An icon of a kind, a line, or else a colour. */
interface LegendEntry {
  name: string;
  tone: string;
  kind?: string;
  line?: string;
}

/** One that is open, or one of the list. */
type Project = Pick<Api.State, "id" | "name" | "path"> & Partial<Api.State>;

type Part = Node | string | null | undefined | false;
type Child = Part | Part[];
