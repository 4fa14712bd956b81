// Selecting pages in a list, and dropping files on an upload form.

import { toast } from "./copydesk.js";

const MAX_UPLOAD = 32e6;
const selection = document.getElementById("selection");

function showSelection(event) {
  const [all, boxes] = [document.getElementById("select-all"), [...selection.querySelectorAll("[name=id]")]];
  if (!all) return;
  if (event?.target === all) for (const box of boxes) box.checked = all.checked;
  const paths = boxes.filter((box) => box.checked).map((box) => ["path", box.dataset.path]);
  all.checked = paths.length > 0 && paths.length === boxes.length;
  all.indeterminate = paths.length > 0 && !all.checked;
  document.getElementById("selected").textContent = `${paths.length} selected`;
  const run = document.getElementById("run-on-selection");
  if (run) run.search = new URLSearchParams(paths);
}

selection?.addEventListener("change", showSelection);
if (selection) addEventListener("pageshow", () => showSelection());

for (const zone of document.querySelectorAll(".dropzone")) {
  const form = zone.closest("form");
  zone.addEventListener("dragover", (event) => event.preventDefault());
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    if (hasFolder) toast("A folder cannot be dropped. Use a button to choose what to upload.", "bad");
    else zone.querySelector("[type=file]").files = event.dataTransfer.files;
  });
  // A repository's history and packages would use up the limit, and are never imported.
  zone.querySelector("[webkitdirectory]")?.addEventListener("change", ({ target }) => {
    const kept = new DataTransfer();
    for (const file of target.files) if (!/\/(\.|node_modules\/)/.test(file.webkitRelativePath)) kept.items.add(file);
    target.files = kept.files;
  });
  form.addEventListener("submit", (event) => {
    const size = new FormData(form).getAll("files").reduce((sum, file) => sum + file.size, 0);
    if (size > MAX_UPLOAD) {
      event.preventDefault();
      toast("An upload may have 32 MB. Choose less at a time.", "bad");
    }
  });
}
