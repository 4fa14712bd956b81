// IndexedDB, with memory for whatever it will not take. Nothing is cached, so tabs see each other's work.
import { oneAtATime } from "../basics.js";

// The database's version is the format's. To change a record's shape, raise it and convert on upgrade.
const FORMAT_VERSION = 1;
const TABLES = [
  "files", "history", "settings", "sessions", "agents", "tasks", "artifacts", "messages", "feedback",
];

const answerTo = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

/** Values by table and key. `undefined` stands for a deletion. */
const noChanges = () => new Map(TABLES.map((table) => [table, new Map()]));
const listChanges = (changes) => TABLES.flatMap((table) => [...changes.get(table)].map((c) => [table, ...c]));

/** Reads see the transaction's own writes first, then what is unsaved, then the database. */
class Transaction {
  changes = noChanges();

  constructor(stored, unsaved) {
    this.stored = stored;
    this.layers = [unsaved, this.changes];
  }

  transact = (work) => work(this);

  async get(table, key) {
    const layer = this.layers.findLast((each) => each.get(table).has(key));
    if (layer) return structuredClone(layer.get(table).get(key));
    return this.stored && answerTo(this.stored.objectStore(table).get(key));
  }

  async keys(table, prefix = "") {
    const range = IDBKeyRange.bound(prefix, `${prefix}\uffff\uffff`);
    const keys = new Set(this.stored && (await answerTo(this.stored.objectStore(table).getAllKeys(range))));
    for (const [key, value] of this.layers.flatMap((layer) => [...layer.get(table)])) {
      if (value === undefined) keys.delete(key);
      else if (key.startsWith(prefix)) keys.add(key);
    }
    return [...keys].sort();
  }

  async all(table, prefix) {
    return Promise.all((await this.keys(table, prefix)).map((key) => this.get(table, key)));
  }

  put(table, key, value) {
    this.changes.get(table).set(key, structuredClone(value));
  }

  delete(table, key) {
    this.put(table, key, undefined);
  }
}

export class Store {
  #database;
  #unsaved = noChanges();
  #inTurn = oneAtATime();
  #isFailing = false;

  /** `onTrouble` gets the reason when saving stops working, and null when all is saved again. */
  constructor(name, onTrouble) {
    this.name = name;
    this.onTrouble = onTrouble;
  }

  async open() {
    try {
      const request = indexedDB.open(this.name, FORMAT_VERSION);
      request.onupgradeneeded = () => TABLES.forEach((table) => request.result.createObjectStore(table));
      this.#database = await answerTo(request);
      this.#database.onversionchange = this.#database.onclose = () => {
        this.#database?.close();
        this.#database = undefined;
        this.#report("Browser storage was cleared or upgraded elsewhere. Reload the page to use it again.");
      };
    } catch (error) {
      this.#report(explainStorage(error));
    }
  }

  /** All of `work` counts or none does, and no other tab gets between. It may await only its own reads. */
  transact(work) {
    return this.#inTurn(async () => {
      const transaction = new Transaction(this.#begin(), this.#unsaved);
      const result = await work(transaction);
      const changes = listChanges(transaction.changes);
      if (changes.length && (await this.#save(transaction.stored, changes))) await this.#catchUp();
      return result;
    });
  }

  get = (table, key) => this.transact((stored) => stored.get(table, key));
  keys = (table, prefix) => this.transact((stored) => stored.keys(table, prefix));
  all = (table, prefix) => this.transact((stored) => stored.all(table, prefix));
  put = (table, key, value) => this.transact((stored) => stored.put(table, key, value));

  #begin() {
    try {
      return this.#database?.transaction(TABLES, "readwrite");
    } catch (error) {
      this.#report(explainStorage(error));
    }
  }

  async #save(stored, changes) {
    try {
      await commit(stored, changes);
      for (const [table, key] of changes) this.#unsaved.get(table).delete(key);
      return true;
    } catch (error) {
      for (const [table, key, value] of changes) this.#unsaved.get(table).set(key, value);
      this.#report(explainStorage(error));
      return false;
    }
  }

  async #catchUp() {
    if (!this.#isFailing || !(await this.#save(this.#begin(), listChanges(this.#unsaved)))) return;
    this.#isFailing = false;
    this.onTrouble(null);
  }

  #report(reason) {
    if (!this.#isFailing) this.onTrouble(reason);
    this.#isFailing = true;
  }
}

function commit(stored, changes) {
  return new Promise((resolve, reject) => {
    if (!stored) return reject(new Error("it is closed"));
    stored.oncomplete = resolve;
    stored.onabort = () => reject(stored.error ?? new Error("a write was given up"));
    try {
      for (const [table, key, value] of changes) {
        if (value === undefined) stored.objectStore(table).delete(key);
        else stored.objectStore(table).put(value, key);
      }
    } catch (error) {
      reject(error);
      stored.abort();
    }
  });
}

function explainStorage(error) {
  if (error.name === "QuotaExceededError") return "Browser storage is full. Make room with rm or forget.";
  if (error.name === "VersionError") return "Browser storage is from a later release, and is left alone.";
  return `Browser storage is blocked (${error.message}). Allow this site to store data, then reload.`;
}
