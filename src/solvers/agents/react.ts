import * as z from "zod";
import { SetupError } from "../../core/errors.js";
import type { GenerateConfig, Model } from "../../core/model.js";
import { functionSchema, optionsSchema, parseOptions } from "../../core/options.js";
import { fillTemplate, type Prompt, promptLoader, promptSchema } from "../../core/prompt.js";
import type { Awaitable } from "../../core/sample.js";
import type { Score } from "../../core/score.js";
import type { AnyState, ChatSolver } from "../../core/state.js";
import type { Tools } from "../../core/tool.js";
import { configSchema } from "../../models/config.js";
import { getModel, modelSchema, type ModelSpec } from "../../models/get-model.js";
import { agents, defineSolver } from "../solver.js";
import { addSystemMessage, templateValues } from "../templates.js";
import { toolsSchema } from "../tools/tool-list.js";
import { toolNameSchema } from "../tools/tool.js";
import { isFullMarks, ReactLoop, type ReactSettings } from "./react-loop.js";
import { submitTool } from "./submit.js";

export interface ReactOptions {
  /** Names it in the log, and to an agent that calls it. Default: "react". */
  name?: string;
  /** Tells another agent what this one is for. */
  description?: string;
  /** Its instructions: a template over the sample, sent as a system message with a note on how to finish. */
  prompt?: Prompt;
  /** Default: those that `useTools` set. */
  tools?: Tools;
  /** Default: the model under test. */
  model?: ModelSpec;
  config?: GenerateConfig;
  /** How many answers it may submit. Each but the last is put to the task's first scorer. Default: 1. */
  attempts?: number;
  /** Whether an attempt's score ends the work. Default: it is "C", true or at least 1. */
  isCorrect?: (score: Score) => boolean;
  /** What it is told after a wrong attempt. */
  incorrectMessage?: string | ((score: Score, state: AnyState) => Awaitable<string>);
  /** Renames or describes the submit tool. With false there is none, and a reply without calls is the answer. */
  submit?: false | { name?: string; description?: string };
  /** Asked after a reply without calls: text is sent as the user's, true goes on as usual, and false stops. */
  onContinue?: string | ((state: AnyState) => Awaitable<string | boolean>);
  /** When the context window is full, "auto" stops sending the oldest turns. Default: "disabled", which stops. */
  truncation?: "auto" | "disabled";
}

const textOr = <Fn>(): z.ZodType<string | Fn> =>
  z.union([z.string().min(1), functionSchema<Fn>()], { error: "expected text or a function" });

const reactSchema = optionsSchema({
  name: z.string().trim().min(1).default("react"),
  description: z.string().min(1).optional(),
  prompt: promptSchema.default(""),
  tools: toolsSchema.optional(),
  model: modelSchema.optional(),
  config: configSchema.optional(),
  attempts: z.int().min(1).default(1),
  isCorrect: functionSchema<ReactSettings["isCorrect"]>().optional(),
  incorrectMessage: textOr<Exclude<ReactSettings["incorrectMessage"], string>>().default(
    "That answer is not right. Look for the mistake, and then answer again.",
  ),
  submit: z
    .union([
      z.literal(false),
      optionsSchema({ name: toolNameSchema.optional(), description: z.string().optional() }),
    ])
    .default({}),
  onContinue: textOr<Exclude<ReactOptions["onContinue"], string | undefined>>().optional(),
  truncation: z.enum(["auto", "disabled"]).default("disabled"),
});

/** An agent that reasons and calls tools in turn until it submits an answer (Yao et al., 2022). */
export function react(options: ReactOptions = {}): ChatSolver {
  const {
    name,
    description,
    prompt,
    model,
    isCorrect = isFullMarks,
    ...given
  } = parseOptions(reactSchema, options, "react()");
  if (given.submit === false && typeof given.onContinue === "string")
    throw new SetupError(
      'react(): with no submit tool, a fixed "onContinue" would never let it finish. Give a function.',
    );
  const submit = given.submit === false ? undefined : submitTool(given.submit);
  const finishing =
    submit === undefined
      ? "When the task is done, reply with your answer and call no tool."
      : `When the task is done, call the ${submit.name} tool with your answer. Nothing else counts as an answer.`;
  const guidance = `Work on the task step by step with the tools you have, and read each result before you go on. ${finishing}`;
  const loadPrompt = promptLoader(prompt, react);
  const ownModel = (): Model => (model === undefined ? getModel() : getModel(model));
  const check = async (): Promise<void> => {
    await loadPrompt();
    ownModel().check();
  };
  const config = options.config && { ...options.config, extraHeaders: undefined };
  const params = { ...options, config, tools: given.tools?.map((tool) => tool.name) };
  const agent = defineSolver(
    { name: "react", params, madeFrom: { ...params, tools: given.tools }, check },
    async (state) => {
      const instructions = fillTemplate(await loadPrompt(), templateValues(state));
      const content = `${instructions}\n\n${guidance}`.trim();
      // In a conversation it runs once for each of the user's turns.
      if (!state.messages.some((message) => message.role === "system" && message.content === content))
        addSystemMessage(state.messages, content);
      await new ReactLoop(state, {
        ...given,
        config: options.config,
        model: ownModel(),
        isCorrect,
        submit,
      }).run();
    },
  );
  agents.set(agent, { name, description });
  return agent;
}
