import { Refusal, spellJson } from "../basics.js";
import { cut, fieldsOf, jsonIn, listOf, textOf } from "../plans/loose.js";
import { MAX_TEXT_LENGTH, readBriefing, topicOf, topicsIn } from "../plans/reading.js";
import { safePath } from "./file_names.js";

/** Asked for a JSON file, a model often gives the value itself. */
const spelled = (value) => (typeof (value ?? "") === "string" ? (value ?? "") : spellJson(value));

/** What an agent answers when it has done a task. A reply that is not in the format is its own output. */
export function readReply(text, seats) {
  const fields = jsonIn(text).flat().map(fieldsOf).find((each) => "output" in each || "artifact" in each)
    ?? { output: text };
  const given = [fieldsOf(fields.artifact).files, fields.files, fields.artifact].map(listOf);
  const files = (given.find((list) => list.length) ?? []).map(fieldsOf)
    .map((file) => ({ path: textOf(file.path ?? file.name), content: file.content ?? null }))
    .filter((file) => file.content !== null && (file.path || file.content));
  if (files.length > 50) throw new Refusal("A task may produce 50 files. Split it up.");
  const reply = {
    output: spelled(fields.output).trim(),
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
