// Text files by their full path. A folder's key ends in a slash, so listing reads no content.
import { Refusal } from "../basics.js";

export const MAX_FILE_LENGTH = 5_000_000;
const MAX_PATH_LENGTH = 1000;

export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const parentOf = (path) => path.slice(0, path.lastIndexOf("/")) || "/";
const inside = (path) => (path === "/" ? path : `${path}/`);

async function kindOf(stored, path) {
  const keys = await stored.keys("files", path);
  if (path === "/" || keys.some((key) => key.startsWith(inside(path)))) return "folder";
  return keys.includes(path) ? "file" : null;
}

async function requireKind(stored, path, wanted) {
  const kind = await kindOf(stored, path);
  if (!kind) throw new Refusal(`${path}: no such ${wanted ?? "file or folder"}`);
  if (wanted && kind !== wanted) throw new Refusal(`${path} is a ${kind}, not a ${wanted}`);
  return kind;
}

async function makeFolders(stored, path) {
  if (await kindOf(stored, path)) return requireKind(stored, path, "folder");
  await makeFolders(stored, parentOf(path));
  stored.put("files", inside(path), "");
}

export class FileSystem {
  current = "/";

  constructor(store) {
    this.store = store;
  }

  resolve(name) {
    if (!name || name.length > MAX_PATH_LENGTH || /\p{Cc}/u.test(name)) {
      throw new Refusal(`A path has 1 to ${MAX_PATH_LENGTH} characters, and no control characters.`);
    }
    const parts = [];
    const start = /^(\/|~\/|~$)/.test(name) ? "" : this.current;
    for (const part of `${start}/${name.replace(/^~(?=\/|$)/, "")}`.split("/")) {
      if (part === "..") parts.pop();
      else if (part && part !== ".") parts.push(part);
    }
    return `/${parts.join("/")}`;
  }

  #at(name, work) {
    return this.store.transact((stored) => work(stored, this.resolve(name)));
  }

  enter(name) {
    return this.#at(name, async (stored, path) => {
      await requireKind(stored, path, "folder");
      this.current = path;
    });
  }

  /** Names, with a slash after each folder's. */
  list(name) {
    return this.#at(name, async (stored, path) => {
      if ((await requireKind(stored, path)) === "file") return [baseName(path)];
      const below = (await stored.keys("files", inside(path))).map((key) => key.slice(inside(path).length));
      return [...new Set(below.filter(Boolean).map((rest) => rest.match(/^[^/]*\/?/)[0]))];
    });
  }

  read(name) {
    return this.#at(name, async (stored, path) => {
      await requireKind(stored, path, "file");
      return stored.get("files", path);
    });
  }

  /** `change` turns the present text, which a new file lacks, into the next. Gives that. */
  update(name, change, { parents = false } = {}) {
    return this.#at(name, async (stored, path) => {
      if (parents) await makeFolders(stored, parentOf(path));
      await requireKind(stored, parentOf(path), "folder");
      if (await kindOf(stored, path)) await requireKind(stored, path, "file");
      const text = change(await stored.get("files", path));
      if (text.length > MAX_FILE_LENGTH) throw new Refusal(`${path} would be over 5 million characters`);
      stored.put("files", path, text);
      return text;
    });
  }

  makeFolder(name, { parents }) {
    return this.#at(name, async (stored, path) => {
      if (!parents && (await kindOf(stored, path))) throw new Refusal(`${path} already exists`);
      if (!parents) await requireKind(stored, parentOf(path), "folder");
      await makeFolders(stored, path);
    });
  }

  remove(name, { recursive, force }) {
    return this.#at(name, async (stored, path) => {
      if (force && !(await kindOf(stored, path))) return;
      const keys = await this.#keysOf(stored, path, recursive);
      this.#refuseCurrent(path);
      for (const key of keys) stored.delete("files", key);
    });
  }

  copy(name, destination, { recursive, move }) {
    return this.#at(name, async (stored, path) => {
      const keys = await this.#keysOf(stored, path, recursive);
      let target = this.resolve(destination);
      if (destination.endsWith("/")) await requireKind(stored, target, "folder");
      if ((await kindOf(stored, target)) === "folder") target = inside(target) + baseName(path);
      if (inside(target).startsWith(inside(path))) throw new Refusal(`${path} cannot go into itself`);
      await requireKind(stored, parentOf(target), "folder");
      const taken = await kindOf(stored, target);
      if (taken === "folder" || (taken && keys[0] !== path)) throw new Refusal(`${target} already exists`);
      if (move) this.#refuseCurrent(path);
      for (const key of keys) {
        stored.put("files", target + key.slice(path.length), await stored.get("files", key));
        if (move) stored.delete("files", key);
      }
    });
  }

  async #keysOf(stored, path, recursive) {
    if ((await requireKind(stored, path)) === "file") return [path];
    if (!recursive) throw new Refusal(`${path} is a folder. Add -r to include all that it holds.`);
    return stored.keys("files", inside(path));
  }

  #refuseCurrent(path) {
    if (inside(this.current).startsWith(inside(path))) throw new Refusal(`You are in ${path}, so it stays.`);
  }
}
