import { Refusal, isObject, spellJson } from "../basics.js";
import { cut, fieldsOf, jsonIn, listOf, textOf } from "../plans/loose.js";
import { MAX_TEXT_LENGTH, readBriefing, topicOf, topicsIn } from "../plans/reading.js";
import { safePath } from "./file_names.js";

/** Asked for a JSON file, a model often gives the value itself. */
const spelled = (value) => (typeof (value ?? "") === "string" ? (value ?? "") : spellJson(value));

const REPLY_KEYS = /^(output|artifacts?|files|messages|subscribe|team|reasoning)$/;
/** So many characters around a reply's JSON may be dropped, as in "Here it is". More may be the work. */
const MAX_CHATTER = 200;

function isReply(fields) {
  const hasOtherKeys = Object.keys(fields).some((key) => !REPLY_KEYS.test(key));
  // Such as a program's settings, with an `output` of their own.
  const isTheWork = hasOtherKeys && typeof (fields.output || "") !== "string";
  return !isTheWork && ["output", "artifact", "artifacts"].some((key) => key in fields);
}

const filesIn = (value) => listOf(value).filter(isObject).flatMap((each) => {
  const file = fieldsOf(each);
  if ("files" in file) return filesIn(file.files);
  const content = file.content ?? file.contents ?? file.text ?? null;
  const path = textOf(file.path ?? file.name ?? file.filename ?? file.filepath ?? file.file);
  if (content !== null) return path || content ? { path, content } : [];
  const isMap = Object.keys(each).some((key) => key.includes("."));
  return isMap ? Object.entries(each).map(([path, content]) => ({ path, content })) : [];
});

/** What an agent answers when it has done a task. A reply that is not in the format is its own output. */
export function readReply(text, seats) {
  const fields = jsonIn(text).flat().map(fieldsOf).find(isReply) ?? { output: text };
  const output = spelled(fields.output).trim();
  const around = text.trim().length - (text.lastIndexOf("}") + 1 - text.indexOf("{"));
  const listed = [fields.artifact ?? fields.artifacts, fields.files].map(filesIn);
  const files = listed.find((list) => list.length) ?? [];
  if (files.length > 50) throw new Refusal("A task may produce 50 files. Split it up.");
  const reply = {
    output: around > Math.max(output.length, MAX_CHATTER) ? text.trim() : output,
    reasoning: textOf(fields.reasoning),
    files: files.map((file) => ({ path: safePath(file.path), content: spelled(file.content) })),
    messages: listOf(fields.messages).slice(0, 20).map((each) => fieldsOf(each, "text")).map((post) => ({
      topic: topicOf(post.topic) || "all",
      text: cut(textOf(post.text ?? post.content ?? post.message), MAX_TEXT_LENGTH),
    })).filter((post) => post.text),
    subscribe: topicsIn(fields.subscribe),
    prompts: readBriefing(fields.team, seats).prompts,
    notes: files.filter(({ path }) => safePath(path) !== path.replace(/^\.\//, ""))
      .map(({ path }) => `The file "${cut(path, 200)}" was saved as "${safePath(path)}".`),
  };
  if (reply.output || files.length || reply.messages.length || reply.prompts.length) return reply;
  throw new Refusal("The agent's reply was empty. Retry the task, or use another model.");
}
