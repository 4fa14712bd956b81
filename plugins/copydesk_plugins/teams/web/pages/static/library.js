// Putting a prompt of the library into a field, after what was typed there.

document.addEventListener("change", ({ target }) => {
  const field = target.dataset.fills && document.getElementById(target.dataset.fills);
  if (!field || !target.value) return;
  const typed = field.value === field.defaultValue ? "" : field.value.trim();
  field.value = [typed, target.value].filter(Boolean).join("\n\n");
  field.dispatchEvent(new Event("input", { bubbles: true }));
  target.value = "";
  field.focus();
});
