// The parts of the service's replies that the pages read. The OpenAPI document has them all.

/** Word ids, from 1. */
export interface Range { first: number; last: number }
export interface Written { text: string; norm?: string }
export interface Span extends Range, Written { label?: string; prob?: number; marker?: string; phrase?: Span }
export interface Fault { code: string; detail: string }

export interface Word extends Written {
  id: number;
  lemma?: string;
  upos?: string;
  xpos?: string;
  feats?: string;
  head?: number;
  deprel?: string;
  deps?: { head: number; deprel: string }[];
  upos_prob?: number;
  head_prob?: number;
  deprel_prob?: number;
  surprisal?: number;
}

export interface Clause {
  predicate: Span;
  lemma: string;
  subject?: Span;
  object?: Span;
  indirect_object?: Span;
  complement?: Span;
  obliques?: Span[];
  negated: boolean;
  passive: boolean;
}

export interface Configuration { stack: number[]; buffer: number[] }
export interface Step extends Configuration { action: string; head?: number; dependent?: number; deprel?: string; prob?: number }
export interface Trace extends Configuration { steps: Step[] }
export interface Parse { brackets: string; log_prob?: number }
export interface ChartCell extends Range { label: string; log_prob?: number }

export interface Sentence extends Written {
  start: number;
  end: number;
  paragraph?: number;
  block?: string;
  words: Word[];
  multiword_tokens?: Span[];
  brackets?: string;
  constituents?: (Range & { label: string; prob?: number })[];
  entities?: Span[];
  noun_chunks?: Span[];
  clauses?: Clause[];
  alternatives?: { dependency?: { heads: number[]; deprels: string[]; log_prob: number }[]; constituency?: Parse[] };
  matches?: { match: Span; nodes?: Record<string, Span> }[];
  trace?: Trace;
  derivation?: { trace: Trace; complete: boolean; crossing: number[][] };
  parses?: Parse[];
  count?: string;
  chart?: ChartCell[];
  log_prob?: number;
  perplexity?: number;
  reason?: string;
  error?: Fault;
}

export interface Analysed { language?: string; model?: string; sentences: Sentence[]; error?: Fault }

export interface Model {
  name: string;
  kind: string;
  language: string;
  description: string;
  licence: string;
  layers: string[];
  abilities: string[];
}

export interface Call { path: string; body?: Record<string, unknown> }

/** What a tool has put on the page: the call that gave it, and any call that gives the same as CoNLL-U. */
export interface Shown { summary: string; call?: Call; conllu?: Call }
