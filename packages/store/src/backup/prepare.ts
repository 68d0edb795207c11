import { isStillOpenError, type Prepared } from "@stillopen/core";
import { wait } from "@stillopen/objects/internal";
import type { Engine } from "../updater/engine.js";
import { Ticket, TicketQueue } from "../updater/tickets.js";

const TURN_WAIT_MS = 500;
/** Across hosts, updaters take about a second to see a ticket. */
const QUIET = { tries: 12, pauseMs: 200, ticketMs: 2000 };

/** Holds a store's commits for a moment, so that it can be captured together with other sources. */
export async function prepare(engine: Engine): Promise<Prepared> {
  const { coordinator } = engine.parts;
  // Most of the reading is done before anyone has to wait for it.
  await engine.state();
  // An updater that is stopped in its turn holds the commits just as well, and `confirm` checks that.
  const turn = await coordinator.takeTurn(TURN_WAIT_MS).catch((error) => {
    if (!isStillOpenError(error, "LOCKED")) throw error;
  });
  const [tickets, ticket] = [new TicketQueue(coordinator), Ticket.forEverything(QUIET.ticketMs)];
  const release = async (): Promise<void> => {
    turn?.end();
    tickets.leave(ticket);
    await tickets.save();
  };
  try {
    let state = await engine.state();
    const confirm = async (): Promise<boolean> =>
      (await engine.state()).point.position === state.point.position;
    if (!coordinator.exclusiveTurns) {
      await tickets.load();
      tickets.renew(ticket, 0);
      await tickets.save();
      for (let tries = 0; tries < QUIET.tries; tries++) {
        await wait(QUIET.pauseMs);
        if (await confirm()) break;
        state = await engine.state();
      }
    }
    return { state, confirm, release };
  } catch (error) {
    await release();
    throw error;
  }
}
