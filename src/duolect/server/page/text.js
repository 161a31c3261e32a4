// Translating as you type, with doubtful words and alternatives.

import { $, ask, element, showProblem } from "./common.js";
import { chosen, showDetected } from "./languages.js";

const LONG = 240; // characters; longer text is set smaller, and gets no alternatives
const BUSY_RETRY = 1500; // milliseconds
const words = new Intl.Segmenter(undefined, { granularity: "word" });
const split = (text) => Array.from(words.segment(text), ({ segment }) => segment);
let settings, timer, running;

export function translateSoon(delay = 0) {
  // An answer to earlier text must never replace a later one, and the server can drop its work.
  running?.abort();
  clearTimeout(timer);
  const text = $("input").value;
  const length = [...text].length;
  const isOver = length > settings.charLimit;
  const limit = isOver ? ` of ${settings.charLimit.toLocaleString()}` : "";
  $("count").textContent = length > LONG || isOver ? `${length.toLocaleString()}${limit} characters` : "";
  $("count").classList.toggle("over", isOver);
  $("text").classList.toggle("long", length > LONG);
  $("clear").hidden = !text;
  if (text.trim()) {
    $("output").ariaBusy = true;
    timer = setTimeout(translate, delay, text, length);
  } else {
    showProblem();
    show({});
  }
}

async function translate(q, length) {
  const { signal } = (running = new AbortController());
  try {
    const request = { q, ...chosen(), alternatives: length > LONG ? 0 : 3, doubts: true };
    show(await ask("translate", request, signal));
    showProblem();
  } catch (error) {
    if (signal.aborted) return;
    showProblem(error);
    show({});
    if (error.isBusy) translateSoon(BUSY_RETRY);
  }
}

function show({ translatedText = "", alternatives = [], doubts, detectedLanguage }) {
  showDetected(detectedLanguage?.confidence ? detectedLanguage.language : null);
  $("output").ariaBusy = false;
  $("output").lang = $("alternatives").lang = chosen().target;
  showChoices({ text: translatedText, doubts }, alternatives.map((text) => ({ text })));
}

// Choosing an alternative makes it trade places with the translation on show.
function showChoices(best, others) {
  $("output").replaceChildren(...marked(best.text, best.doubts ?? []));
  $("legend").hidden = !best.doubts?.length;
  $("copy").hidden = !best.text;
  $("copy").textContent = "Copy";
  $("others").hidden = !others.length;
  const known = new Set(others.length ? split(best.text) : []);
  const items = others.map((other, index) => {
    const parts = split(other.text).map((word) => (known.has(word) ? word : element("b", {}, word)));
    const onclick = () => {
      showChoices(other, others.with(index, best));
      $("alternatives").querySelectorAll("button")[index].focus();
    };
    return element("li", {}, element("button", { dir: "auto", onclick }, ...parts));
  });
  $("alternatives").replaceChildren(...items);
}

function* marked(text, doubts) {
  const characters = [...text]; // the server counts code points, not UTF-16 units
  let done = 0;
  for (const { start, end, confidence } of doubts) {
    yield characters.slice(done, start).join("");
    yield element("mark", { title: `${Math.round(confidence)}% sure` }, characters.slice(start, end).join(""));
    done = end;
  }
  if (text) yield characters.slice(done).join("");
}

async function copy() {
  try {
    await navigator.clipboard.writeText($("output").textContent);
  } catch {
    // Over plain HTTP to another machine, browsers offer only the old way.
    getSelection().selectAllChildren($("output"));
    if (!document.execCommand("copy")) return;
  }
  $("copy").textContent = "Copied";
}

export function swapTexts() {
  if ($("output").ariaBusy !== "true") $("input").value = $("output").textContent || $("input").value;
  translateSoon();
}

export function setUpText(given) {
  settings = given;
  $("input").oninput = () => translateSoon(settings.frontendTimeout);
  $("copy").onclick = copy;
  $("clear").onclick = () => {
    $("input").value = "";
    $("input").focus();
    translateSoon();
  };
}
