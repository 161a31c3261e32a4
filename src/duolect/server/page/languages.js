// The two language menus, and the button that swaps them.

import { $ } from "./common.js";

const AUTO = "auto";
let languages = [];
let detected = null;

const find = (code) => languages.find((language) => language.code === code);
const option = ({ code, name }) => new Option(name, code);

export const nameOf = (code) => find(code)?.name ?? code;
export const chosen = () => ({ source: $("source").value, target: $("target").value });
const actualSource = () => (chosen().source === AUTO ? detected : chosen().source);

export function showDetected(code) {
  detected = code;
  $("source").options[0].text = code ? `${nameOf(code)} (detected)` : "Detect language";
  const canSwap = Boolean(find(chosen().target)?.targets.includes(actualSource()));
  $("swap").disabled = !canSwap;
  $("swap").title = canSwap ? "Swap languages" : "No model here translates the other way";
  $("input").lang = actualSource() ?? "";
}

function choose(source, target) {
  $("source").value = source;
  const codes = find(source)?.targets ?? languages.flatMap((language) => language.targets);
  $("target").replaceChildren(...languages.filter(({ code }) => codes.includes(code)).map(option));
  if (codes.includes(target)) $("target").value = target;
  showDetected(null);
}

export function setUpLanguages(served, first, { onChange, onSwap }) {
  languages = served.toSorted((a, b) => a.name.localeCompare(b.name));
  const sources = languages.filter((language) => language.targets.length);
  $("source").replaceChildren(option({ code: AUTO }), ...sources.map(option));
  choose(first.source.code, first.target.code);
  $("source").onchange = $("target").onchange = () => {
    choose(chosen().source, chosen().target);
    onChange();
  };
  $("swap").onclick = () => {
    choose(chosen().target, actualSource());
    onSwap();
  };
}
