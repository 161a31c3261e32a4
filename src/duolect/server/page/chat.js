// Chat. The server keeps nothing, so each request carries the conversation so far.

import { $, ask, element, showProblem } from "./common.js";

let messages = [];
let running = null;

function bubble(role, text) {
  const made = element("p", { className: role, dir: "auto", textContent: text });
  $("turns").append(made);
  return made;
}

const scrollToEnd = () => $("turns").scrollTo(0, $("turns").scrollHeight);

async function send(event) {
  event.preventDefault();
  const content = $("message").value.trim();
  if (!content || running) return;
  const { signal } = (running = new AbortController());
  const asked = [...messages, { role: "user", content }];
  const [said, reply] = [bubble("user", content), bubble("assistant", "")];
  $("message").value = "";
  $("message").focus();
  scrollToEnd();
  try {
    const { choices } = await ask("v1/chat/completions", { model: $("bot").value, messages: asked }, signal);
    messages = [...asked, choices[0].message];
    reply.textContent = choices[0].message.content;
    showProblem();
  } catch (error) {
    if (signal.aborted) return;
    said.remove();
    reply.remove();
    $("message").value ||= content;
    showProblem(error);
  }
  running = null;
  scrollToEnd();
}

function restart() {
  running?.abort();
  [messages, running] = [[], null];
  $("turns").replaceChildren();
}

export async function listBots() {
  const { data } = await ask("v1/models");
  $("bot").replaceChildren(...data.map(({ id }) => new Option(id, id)));
}

export function setUpChat() {
  $("say").onsubmit = send;
  $("bot").onchange = $("restart").onclick = restart;
}
