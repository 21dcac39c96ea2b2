// Generated from core/repobrain/model/results. To write it again:
// UPDATE_DOCS=1 ./run-tests tests/test_project.py

declare namespace Api {
  interface Results {
    ask: Asked;
    context: TaskContext;
    correct_memory: Revised;
    list_memories: Listed;
    picture_around: Picture;
    picture_blame: Authorship;
    picture_change: Change;
    picture_colouring: Colouring;
    picture_conversation: EarlierTurns;
    picture_decisions: Timeline;
    picture_detail: Detail;
    picture_find: FoundCards;
    picture_news: News;
    picture_nodes: Picture;
    picture_overview: ProjectMap;
    picture_report: Result;
    picture_source: SourceListing;
    picture_state: State;
    remember: Remembered;
    repos: Repos;
    revise_memory: Revised;
    share_memories: Shared;
    source: Source;
    why: Why;
    workspaces: WorkspaceList;
  }

  interface Asked {
    notices?: string[];
    preface?: string;
    queries?: string[];
    project?: string;
    paths?: Chain[];
    totals?: Record<string, number>;
    revision?: string | null;
    uncommitted?: boolean;
    truncated?: boolean;
    blind_spots?: string[];
    answer: string;
    unsure: boolean;
    citations: Citation[];
    unverified: string[];
    memories: ShownMemory[];
    steps: ToolStep[];
    model: string | null;
    tokens: number;
    episode: string;
    learned: ShownMemory[];
  }

  interface Authorship {
    notices?: string[];
    preface?: string;
    queries?: string[];
    stretches: Stretch[];
  }

  interface BriefNode {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
  }

  interface Callee {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
    local?: string;
    parent?: string;
    end_line?: number;
    spelled_on?: number[];
    test?: boolean;
    test_id?: string;
    type?: string;
    method?: string;
    pattern?: string;
    alias?: string;
    handler?: string;
    language?: string;
    bot?: boolean;
    last_active?: number;
    subject?: string;
    body?: string;
    state?: string;
    time?: number;
    date?: string | null;
    size?: number;
    files?: number;
    sweeping?: boolean;
    resolved: boolean;
  }

  interface Card {
    id: string;
    kind: string;
    label: string;
    detail?: string;
    status?: string;
    stale?: boolean;
    conflict?: boolean;
    scope?: string;
    mark?: "changed" | "gone" | "broken" | "doubtful";
    part?: PartFace;
    project?: string;
  }

  interface Chain {
    nodes: BriefNode[];
    edges: Edge[];
  }

  interface Change {
    notices?: string[];
    preface?: string;
    queries?: string[];
    nodes: Card[];
    edges: Line[];
    focus?: string;
    omitted?: number;
    project?: string;
    moved?: string;
    columns: Column[];
    sections: Section[];
    files: number;
    headline: string;
    verdict: string;
    checked: string[];
    unchecked: string[];
    warnings: string[];
    blind_spots: string[];
  }

  interface Citation {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
    text: string;
  }

  interface Cited {
    id: string;
    kind: string;
    label: string;
    detail?: string;
    status?: string;
    stale?: boolean;
    conflict?: boolean;
    scope?: string;
    mark?: "changed" | "gone" | "broken" | "doubtful";
    part?: PartFace;
    project?: string;
    text: string;
  }

  interface Colouring {
    notices?: string[];
    preface?: string;
    queries?: string[];
    parts: Record<string, PartUpkeep>;
    engine: Section;
  }

  interface Column {
    title: string;
    layer: string;
    ids: string[];
  }

  interface Contribution {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
    date: string | null;
    role: string;
  }

  interface Conversation {
    session: string;
    title: string;
  }

  interface Culprit {
    sha: string;
    subject: string;
  }

  interface DatedMemory {
    id: string;
    said_at: number;
    replaces: string[];
  }

  interface Detail {
    notices?: string[];
    preface?: string;
    queries?: string[];
    node: Card;
    title: string;
    facts: string[];
    sections: Section[];
    url?: string | null;
    body?: string | null;
    stale_reason?: string | null;
    provenance?: Item[];
    conflicts?: Card[];
    reason?: string;
    about?: string[];
  }

  interface DrawnKind {
    title: string;
    layer: string;
    symbol: boolean;
  }

  interface EarlierTurns {
    notices?: string[];
    preface?: string;
    queries?: string[];
    turns: Turn[];
    conversations: Conversation[];
  }

  interface Edge {
    source: string;
    type: string;
    target: string;
    how?: string;
    line?: number;
  }

  interface Excerpt {
    first_line: number;
    text: string;
  }

  interface Expert {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
    commits: number;
    last_active: string;
    active: boolean;
    bot: boolean;
    score: number;
    reviews: number;
    added: boolean;
    wrote: number;
    last_change: string;
    evidence: Contribution[];
  }

  interface FoundCards {
    notices?: string[];
    preface?: string;
    queries?: string[];
    nodes: Card[];
  }

  interface HowFound {
    by: string;
    why: string;
  }

  interface Item {
    node: Card;
    remark: string;
    line?: number;
  }

  interface Lead {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
    local?: string;
    parent?: string;
    end_line?: number;
    spelled_on?: number[];
    test?: boolean;
    test_id?: string;
    type?: string;
    method?: string;
    pattern?: string;
    alias?: string;
    handler?: string;
    language?: string;
    bot?: boolean;
    last_active?: number;
    subject?: string;
    body?: string;
    state?: string;
    time?: number;
    date?: string | null;
    size?: number;
    files?: number;
    sweeping?: boolean;
    why: string;
    score: number;
    source: Excerpt | null;
  }

  interface Line {
    source: string;
    type: string;
    target: string;
    how?: string;
    line?: number;
    reason?: string;
    weight?: number;
    node?: string;
    latent?: boolean;
  }

  interface LineCause {
    commit: BriefNode;
    pr: BriefNode | null;
    issues: BriefNode[];
    author: BriefNode | null;
    title: string;
    date: string | null;
    reason: string;
    sha: string;
    subject: string;
    role: "wrote" | "edited" | "began";
    lines: number[];
    words: string;
    share: number;
  }

  interface Listed {
    notices?: string[];
    preface?: string;
    queries?: string[];
    memories: ShownMemory[];
    project: string;
    total: number;
    truncated: boolean;
  }

  interface NamedCode {
    id: string;
    name: string;
  }

  interface News {
    notices?: string[];
    preface?: string;
    queries?: string[];
    memories: DatedMemory[];
  }

  interface Node {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
    local?: string;
    parent?: string;
    end_line?: number;
    spelled_on?: number[];
    test?: boolean;
    test_id?: string;
    type?: string;
    method?: string;
    pattern?: string;
    alias?: string;
    handler?: string;
    language?: string;
    bot?: boolean;
    last_active?: number;
    subject?: string;
    body?: string;
    state?: string;
    time?: number;
    date?: string | null;
    size?: number;
    files?: number;
    sweeping?: boolean;
  }

  interface Occasion {
    tool: string;
    session: string;
    author: string;
    at: number;
    quote: string;
  }

  interface PartFace {
    purpose: string;
    names: string;
    size: string;
  }

  interface PartUpkeep {
    expert: string;
    active: boolean;
    silo: boolean;
    recent: number;
    changed: string;
  }

  interface Picture {
    notices?: string[];
    preface?: string;
    queries?: string[];
    nodes: Card[];
    edges: Line[];
    focus?: string;
    omitted?: number;
    project?: string;
    moved?: string;
  }

  interface ProjectMap {
    notices?: string[];
    preface?: string;
    queries?: string[];
    nodes: Card[];
    edges: Line[];
    focus?: string;
    omitted?: number;
    project?: string;
    moved?: string;
    columns: Column[];
    counts: Record<string, number>;
    title: string;
    about: string;
    blind_spots: string[];
    sections: Section[];
  }

  interface RelatedChange {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
    local?: string;
    parent?: string;
    end_line?: number;
    spelled_on?: number[];
    test?: boolean;
    test_id?: string;
    type?: string;
    method?: string;
    pattern?: string;
    alias?: string;
    handler?: string;
    language?: string;
    bot?: boolean;
    last_active?: number;
    subject?: string;
    body?: string;
    state?: string;
    time?: number;
    date?: string | null;
    size?: number;
    files?: number;
    sweeping?: boolean;
    author?: string | null;
    change?: string | null;
    fixes?: number[];
    co_authors?: string[];
    pr?: number | null;
    reviewers?: string[];
    fixed_by?: string | null;
    mentioned_by?: string | null;
    why: string;
    revert: boolean;
  }

  interface Remembered {
    notices?: string[];
    preface?: string;
    queries?: string[];
    memory: ShownMemory;
    superseded: ShownMemory[];
    candidates: ShownMemory[];
    nearest: ShownMemory[];
    repeat: boolean;
    paths: string[];
    decisions?: ShownDecision[];
  }

  interface RepoSummary {
    id: string;
    name: string;
    path: string;
    former: boolean;
    ingested_at: number | null;
    functions: number;
    commits: number;
    memories: number;
    disk_bytes: number;
    shared_disk_bytes: number;
  }

  interface Repos {
    notices?: string[];
    preface?: string;
    queries?: string[];
    repos: RepoSummary[];
    total?: number;
    truncated?: boolean;
  }

  interface Result {
    notices?: string[];
    preface?: string;
    queries?: string[];
  }

  interface Revised {
    notices?: string[];
    preface?: string;
    queries?: string[];
    memories: ShownMemory[];
    memory?: ShownMemory;
    paths?: string[];
  }

  interface SearchHit {
    id: string;
    kind: string;
    label: string;
    url?: string | null;
    name?: string;
    qname?: string;
    path?: string;
    line?: number;
    login?: string | null;
    number?: number;
    title?: string;
    sha?: string;
    repo?: string;
    local?: string;
    parent?: string;
    end_line?: number;
    spelled_on?: number[];
    test?: boolean;
    test_id?: string;
    type?: string;
    method?: string;
    pattern?: string;
    alias?: string;
    handler?: string;
    language?: string;
    bot?: boolean;
    last_active?: number;
    subject?: string;
    body?: string;
    state?: string;
    time?: number;
    date?: string | null;
    size?: number;
    files?: number;
    sweeping?: boolean;
    score: number;
    coverage: number;
    name_coverage: number;
    meaning: number;
    snippet: string;
    at: number | null;
  }

  interface Section {
    title: string;
    total: number;
    items: Item[];
    guessed?: boolean;
    command?: string;
  }

  interface Shared {
    notices?: string[];
    preface?: string;
    queries?: string[];
    memories: ShownMemory[];
    paths: string[];
  }

  interface ShownDecision {
    id: string;
    kind: string;
    label: string;
    url: string | null;
    origin: "record" | "rule" | "revert" | "change";
    title: string;
    text: string;
    reason: string;
    status: "active" | "superseded";
    state: string;
    note: string;
    superseded_by: string | null;
    successors: Succession[];
    supersedes: Succession[];
    path: string | null;
    line: number | null;
    section: string;
    sha: string | null;
    author: string;
    time: number;
    date: string | null;
    about: string[];
    scope: string[];
    memory: string | null;
    stale: boolean;
    stale_reason: string;
    conflicts_with: string[];
    why?: string;
    score?: number;
  }

  interface ShownMember {
    repo: string;
    folder: string;
    state: string;
  }

  interface ShownMemory {
    id: string;
    text: string;
    status: string;
    stale: boolean;
    stale_reason: string;
    conflicts_with: string[];
    maybe_replaced_by: string[];
    scope: "global" | "workspace" | "project";
    said_at: number;
    author: string;
    tool: string;
    session: string;
    topic: string;
    derived: boolean;
    about: ShownSubject[];
    superseded_by: string | null;
    reason: string;
    rule: string;
    record: string | null;
    record_state: string;
    found?: HowFound;
    history?: ShownMemory[];
    overridden_by?: string | null;
    sources?: Occasion[];
  }

  interface ShownSubject {
    id: string;
    name: string;
    state: "fresh" | "changed" | "deleted";
    commit: Culprit | null;
  }

  interface ShownWorkspace {
    id: string;
    name: string;
    folder: string | null;
    members: ShownMember[];
    memories: number;
  }

  interface Source {
    notices?: string[];
    preface?: string;
    queries?: string[];
    project?: string;
    paths?: Chain[];
    totals?: Record<string, number>;
    revision?: string | null;
    uncommitted?: boolean;
    truncated?: boolean;
    blind_spots?: string[];
    target: Node;
    signature: string | null;
    doc: string | null;
    first_line: number;
    source: string;
    lines: number[];
    at: number | null;
    calls_out: Callee[];
  }

  interface SourceListing {
    notices?: string[];
    preface?: string;
    queries?: string[];
    path: string;
    file: string;
    first_line: number;
    span: number[];
    lines: [string, string][][];
    cut: boolean;
  }

  interface State {
    notices?: string[];
    preface?: string;
    queries?: string[];
    id: string;
    name: string;
    path: string;
    revision: string;
    work: string;
    missing: boolean;
  }

  interface Statement {
    node: Card;
    text: string;
    time: number;
    author: string;
    source: string;
    place: string;
    reason: string;
    holder: string;
    about: NamedCode[];
    successors: Successor[];
    note: string;
    conflicts: string[];
    maybe_replaced_by: string[];
  }

  interface Stretch {
    line: number;
    count: number;
    node: Card | null;
    author: string;
    date: string;
  }

  interface Succession {
    id: string;
    title: string;
    label: string;
    reason: string;
    partly: boolean;
  }

  interface Successor {
    id: string;
    reason: string;
    partly: boolean;
  }

  interface TaskContext {
    notices?: string[];
    preface?: string;
    queries?: string[];
    project?: string;
    paths?: Chain[];
    totals?: Record<string, number>;
    revision?: string | null;
    uncommitted?: boolean;
    truncated?: boolean;
    blind_spots?: string[];
    task: string;
    budget: number;
    unsure: boolean;
    code: Lead[];
    code_elsewhere?: SearchHit[];
    changes: RelatedChange[];
    memories: ShownMemory[];
    decisions: ShownDecision[];
    tests: Lead[];
    experts: Expert[];
  }

  interface Timeline {
    notices?: string[];
    preface?: string;
    queries?: string[];
    statements: Statement[];
  }

  interface ToolStep {
    name: string;
    arguments: Record<string, unknown>;
    queries: string[];
  }

  interface Turn {
    question: string;
    answer: string;
    citations: Cited[];
    steps: ToolStep[];
    project: string;
  }

  interface Why {
    notices?: string[];
    preface?: string;
    queries?: string[];
    project?: string;
    paths?: Chain[];
    totals?: Record<string, number>;
    revision?: string | null;
    uncommitted?: boolean;
    truncated?: boolean;
    blind_spots?: string[];
    target: Node;
    first_line: number;
    last_line: number;
    excerpt: string[];
    changes: LineCause[];
    uncommitted_lines: number[];
    memories: ShownMemory[];
    decisions: ShownDecision[];
  }

  interface WindowStart {
    notices?: string[];
    preface?: string;
    queries?: string[];
    project: string;
    name: string;
    focus: string;
    kinds: Record<string, DrawnKind>;
  }

  interface WorkspaceList {
    notices?: string[];
    preface?: string;
    queries?: string[];
    workspaces: ShownWorkspace[];
  }
}
