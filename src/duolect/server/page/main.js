// The tabs, the API key, and the start.

import { listBots, setUpChat } from "./chat.js";
import { $, ask, showProblem } from "./common.js";
import { setUpFiles } from "./files.js";
import { setUpLanguages } from "./languages.js";
import { setUpText, swapTexts, translateSoon } from "./text.js";

function showTab(shown) {
  for (const name of ["text", "file", "chat"]) {
    $(name).hidden = name !== shown;
    $(`${name}-tab`).ariaSelected = name === shown;
    $(`${name}-tab`).tabIndex = name === shown ? 0 : -1;
  }
  $("desk").hidden = shown === "chat";
}

function setUpTabs(names) {
  names.forEach((name, index) => {
    const tab = $(`${name}-tab`);
    tab.hidden = false;
    tab.onclick = () => showTab(name);
    tab.onkeydown = (event) => {
      const place = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (place === undefined) return;
      event.preventDefault();
      const next = names.at(place % names.length);
      showTab(next);
      $(`${next}-tab`).focus();
    };
  });
  showTab(names[0]);
}

async function start() {
  const [settings, languages] = await Promise.all([ask("frontend/settings"), ask("languages")]);
  const translates = languages.length > 0;
  if (translates) {
    setUpLanguages(languages, settings.language, { onChange: translateSoon, onSwap: swapTexts });
    setUpText(settings);
    setUpFiles(settings.supportedFilesFormat, () => showTab("file"));
  }
  setUpChat();
  setUpTabs([...(translates ? ["text", "file"] : []), ...(settings.chat ? ["chat"] : [])]);

  async function begin() {
    await listBots(); // this also tries the key
    $("unlock").hidden = true;
    showProblem();
    $($("chat").hidden ? "input" : "message").focus();
    if (translates) translateSoon();
  }
  $("unlock").onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("key", $("key").value.trim());
    begin().catch(showProblem);
  };
  $("unlock").hidden = !settings.keyRequired || sessionStorage.getItem("key") !== null;
  if ($("unlock").hidden) await begin();
  else $("key").focus();
}

start().catch(showProblem);
