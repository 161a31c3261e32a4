// Translating files that are chosen, or dropped anywhere on the page.

import { $, ask, element } from "./common.js";
import { chosen, nameOf } from "./languages.js";

async function translateFile(file) {
  const { source, target } = chosen();
  const status = element("small", {}, `Translating into ${nameOf(target)}…`);
  const job = element("li", {}, element("div", {}, element("b", {}, file.name), status));
  $("jobs").prepend(job);
  const form = new FormData();
  Object.entries({ source, target, file }).forEach(([name, value]) => form.append(name, value));
  try {
    const { translatedFileUrl } = await ask("translate_file", form);
    // Behind a proxy, the server may not know the address under which we reach it.
    const href = `download_file/${translatedFileUrl.split("/").pop()}`;
    status.textContent = `Translated into ${nameOf(target)}`;
    job.append(element("a", { className: "primary", href, download: "" }, "Download"));
  } catch (error) {
    status.textContent = error.message;
    job.className = "failed";
  }
}

export function setUpFiles(formats, onDrop) {
  $("formats").textContent = formats.map((suffix) => suffix.slice(1).toUpperCase()).join(" · ");
  $("picker").accept = formats.join();
  $("choose").onclick = () => $("picker").click();
  $("picker").onchange = () => {
    [...$("picker").files].forEach(translateFile);
    $("picker").value = ""; // so that the same file can be chosen again
  };
  document.ondragover = document.ondragleave = document.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    onDrop();
    document.body.classList.toggle("dragging", event.type === "dragover");
    if (event.type === "drop") [...event.dataTransfer.files].forEach(translateFile);
  };
}
