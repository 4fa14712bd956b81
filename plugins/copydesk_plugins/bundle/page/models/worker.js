/** Runs as a worker, made from its own source text, so it can use nothing from outside itself. */
export function modelWorker() {
  const MAX_TOKENS = 2048;
  const report = (progress) => postMessage({ progress });

  async function transformers(library, name, { max_tokens: limit = MAX_TOKENS, ...options }) {
    const generate = await library.pipeline("text-generation", name, {
      ...options,
      progress_callback: ({ status, file, progress }) =>
        status === "progress" && report(`loading ${file}, ${Math.round(progress)}%`),
    });
    return async (messages) => {
      let tokens = -1; // The prompt is put first.
      const streamer = { put: () => report(`${++tokens} tokens`), end() {} };
      const [{ generated_text: turns }] = await generate(messages, { max_new_tokens: limit, streamer });
      return { text: turns.at(-1).content, isCutOff: tokens >= limit };
    };
  }

  async function webLlm(library, name, options) {
    const engine = await library.CreateMLCEngine(name, { initProgressCallback: ({ text }) => report(text) });
    return async (messages) => {
      const { choices: [choice] } = await engine.chat.completions.create({ ...options, messages });
      return { text: choice.message.content, isCutOff: choice.finish_reason === "length" };
    };
  }

  async function load({ address, name, options }) {
    const library = await import(address);
    if (library.chat) return (messages) => library.chat(messages, { name, options, report });
    const adapter = library.CreateMLCEngine ? webLlm : library.pipeline && transformers;
    if (!adapter) throw new Error("it is not Transformers.js or WebLLM, and exports no chat function");
    if (!name) throw new Error("this library needs a model's name after its address");
    return adapter(library, name, options);
  }

  let chat;
  self.onmessage = async ({ data: { settings, messages } }) => {
    try {
      chat ??= await load(settings);
      const reply = await chat(messages);
      const { text, isCutOff = false } = typeof reply === "string" ? { text: reply } : (reply ?? {});
      if (typeof text !== "string") throw new Error("its reply was not text");
      postMessage({ reply: { text, isCutOff } });
    } catch (error) {
      postMessage({ fault: String(error?.message ?? error), isLoaded: Boolean(chat) });
    }
  };
}
