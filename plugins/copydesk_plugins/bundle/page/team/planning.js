import { count } from "../basics.js";
import { fieldsOf, jsonIn } from "../plans/loose.js";
import { FaultyPlan, readPlan } from "../plans/reading.js";
import { planSchema, planningMessages } from "./prompts.js";

const MAX_CORRECTIONS = 2;

export function planIn(text, seats, isAdopting) {
  const found = jsonIn(text);
  if (!found.length) throw new FaultyPlan("It is not whole, valid JSON.");
  return readPlan(found.findLast((each) => "tasks" in fieldsOf(each)) ?? found[0], seats, isAdopting);
}

/** A faulty plan goes back to the model. In the last one, tasks of unknown agents fall to others. */
export async function makePlan(session, job, note) {
  const [record, seats] = [await session.record(), await session.seats()];
  const planning = planningMessages(record, seats);
  const wishes = { name: seats[0].model, schema: planSchema(seats) };
  for (let corrections = 0; ; corrections++) {
    const { text, isCutOff } = await job.ask("planning", planning, wishes);
    planning.push({ role: "assistant", content: text || "[Nothing.]" });
    await session.update("sessions", "", { planning });
    try {
      if (isCutOff) throw new FaultyPlan("It stopped before its end. Make it shorter.");
      return planIn(text, seats);
    } catch (error) {
      if (!error.faults) throw error;
      if (corrections === MAX_CORRECTIONS) {
        if (isCutOff) throw error;
        const plan = planIn(text, seats, true);
        note(`Warning: ${error.faults.join(" ")} Such a task goes by its role, or else to ${seats[0].name}.`);
        return plan;
      }
      note(`The plan has ${count(error.faults.length, "fault")}, so it goes back to the model.`);
      planning.push({ role: "user", content: `${error.message}\nReply with the whole plan, corrected.` });
    }
  }
}
