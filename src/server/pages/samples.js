// Texts, patterns and grammars to start from.

/** @import {Model} from "./types.js" */

/** @type {Record<string, string>} */
const BY_LANGUAGE = {
  cs: "Starý trajekt neopustil přístav, dokud bouře nepřešla.",
  da: "Den gamle færge forlod ikke havnen, før stormen var drevet over.",
  de: "Die alte Fähre verließ den Hafen erst, als der Sturm vorüber war.",
  en: "The old ferry didn't leave Bergen until the storm had passed.",
  es: "El viejo barco no salió del puerto hasta que pasó la tormenta.",
  fi: "Vanha lautta lähti satamasta vasta, kun myrsky oli ohi.",
  fr: "Le vieux bateau est resté au port jusqu'à la fin de la tempête.",
  id: "Kapal tua itu tidak meninggalkan pelabuhan sampai badai berlalu.",
  it: "Il vecchio traghetto è rimasto nel porto fino alla fine della tempesta.",
  ja: "古いフェリーは嵐が過ぎるまで港を出なかった。",
  ko: "낡은 여객선은 폭풍이 지나갈 때까지 항구를 떠나지 않았다.",
  nl: "De oude veerboot verliet de haven pas toen de storm voorbij was.",
  no: "Den gamle ferja forlot ikke havna før stormen hadde gitt seg.",
  pt: "O velho barco não saiu do porto até a tempestade passar.",
  ro: "Vechiul feribot nu a părăsit portul până când nu a trecut furtuna.",
  ru: "Старый паром не выходил из порта, пока не закончился шторм.",
  sv: "Den gamla färjan lämnade inte hamnen förrän stormen hade dragit förbi.",
  tr: "Eski vapur, fırtına dinene kadar limandan ayrılmadı.",
  uk: "Старий пором не виходив із порту, доки не вщухла буря.",
  zh: "那艘旧渡轮直到暴风雨过去才离开港口。",
};

/** @type {Record<string, string>} */
const BY_MODEL = {
  arithmetic: "2 + 3 * ( 4 - 1 )",
  orders: "please bring me two large coffees and a tea",
  telescope: "the man saw the dog with the telescope",
};

/**
 * @param {Model} model
 * @returns {string | undefined}
 */
export const sampleFor = ({ name, language }) => BY_MODEL[name] ?? BY_LANGUAGE[language];

/** @param {string} text */
export const isSample = (text) => !text.trim() || [BY_LANGUAGE, BY_MODEL].flatMap(Object.values).includes(text);

const CONTRACT = `The Supplier shall deliver and install the pumps in Rotterdam by 1 March 2031. \
Neither party may assign this agreement without written consent. \
Late payments are charged at 4% by the Supplier, and the Buyer must not withhold them.`;

const MARKDOWN = `# Getting started

Run \`make install\` to build the **whole** project. It needs:

- a C compiler
- about 2 GB of [free space](docs/space.md)

\`\`\`sh
make install
\`\`\`
`;

const HTML = `<h1>Harbour news</h1>
<p>Ferries to Oslo &amp; Copenhagen <em>will not sail</em> on Monday.</p>
<script>track("visit")</script>
<blockquote>We expect calm seas by Tuesday.</blockquote>
`;

/** @param {Record<string, string>} settings */
const text = (settings) => ({ model: "", markup: "", sentences: "", newlines: "", terms: "", doubt: "", view: "dependencies", ...settings });

/** @param {Record<string, string>} settings */
const search = (settings) => text({ text: CONTRACT, ...settings });

/**
 * The settings of each tool's examples, by their names.
 * @type {Record<string, Record<string, Record<string, string>>>}
 */
export const EXAMPLES = {
  analyse: {
    Ambiguity: text({ text: "The man saw the dog with the telescope.", doubt: "1" }),
    Contract: text({ text: CONTRACT, view: "clauses" }),
    Markdown: text({ text: MARKDOWN, markup: "markdown" }),
    HTML: text({ text: HTML, markup: "html" }),
    Terms: text({ text: "We rewrote the importer in Rust and closed OPS-2041.", terms: "Rust = PRODUCT\n/OPS-\\d+/ = TICKET" }),
    French: text({ text: BY_LANGUAGE.fr }),
    Japanese: text({ text: BY_LANGUAGE.ja }),
  },
  search: {
    Obligations: search({ syntax: "semgrex", pattern: "{} >aux {lemma:/shall|must/} >nsubj {}=who" }),
    Passives: search({ syntax: "semgrex", pattern: "{} >nsubj:pass {}=patient ?>obl:agent {}=agent" }),
    "Shared subjects": search({ syntax: "enhanced", pattern: "{upos:VERB} >nsubj {}=subject" }),
    "Prepositional phrases": search({ syntax: "tregex", pattern: "PP < NP=object" }),
  },
  grammar: {
    Attachment: {
      rules: `S  -> NP VP [1.0]
VP -> V NP [0.7] | VP PP [0.3]
NP -> NP PP [0.2] | 'owls' [0.3] | 'mice' [0.3] | 'barns' [0.2]
PP -> P NP [1.0]
V  -> 'hunt' [1.0]
P  -> 'in' [0.6] | 'near' [0.4]`,
      sentence: "owls hunt mice in barns",
    },
    "Every bracketing": { rules: "Sum -> Sum '+' Sum | Digit\nDigit -> '1' | '2' | '3' | '4' | '5'", sentence: "1 + 2 + 3 + 4 + 5" },
    "Empty rules": { rules: "# Each a has its b.\nS -> 'a' S 'b' [0.5] | [0.5]", sentence: "a a b b" },
  },
};
