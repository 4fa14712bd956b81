// Names for artifacts, which stay inside their folder on any system.
const FORBIDDEN = /[\p{Cc}\p{Cs}<>:"|?*\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)|^\.git$/i;
const OURS = /^(__step_|(planning_(prompt|response)\.txt|((initial_)?plan|session)\.json|feedback|inputs)(\/|$))/i;

export function safePath(path) {
  const parts = path.normalize().replace(FORBIDDEN, "_").split(/[/\\]/).map(safePart).filter(Boolean);
  return (parts.slice(-8).join("/") || "untitled.txt").replace(OURS, "file-$&");
}

/** Its last 100 bytes are kept, for the extension. Windows drops the dots and spaces that end a name. */
function safePart(part) {
  const kept = [...part.replace(/(?<![. ])[. ]+$/, "")].slice(-100);
  while (new TextEncoder().encode(kept.join("")).length > 100) kept.shift();
  return kept.join("").replace(/^ +/, "").replace(RESERVED, "_$&");
}

/** Where a file goes beside others: in place of a namesake in any case, but never a folder's. */
export function placeAmong(path, taken) {
  const namesake = (name) => taken.find((each) => each.toLowerCase() === name.toLowerCase());
  const [name, ...folders] = path.split("/").reverse();
  let placed = "";
  for (const folder of folders.reverse()) {
    for (placed += folder; namesake(placed); ) placed += "_";
    placed += "/";
  }
  placed += name;
  while (taken.some((each) => each.toLowerCase().startsWith(`${placed.toLowerCase()}/`))) placed += "_";
  return namesake(placed) ?? placed;
}
