import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { diff, log, openRepository, protect, query, undo } from "@stillopen/backup";
import { sqlite } from "@stillopen/sqlite";
import { busyCities, type City, MISTAKEN_COUNTRY } from "../cities.js";
import { count } from "../output/timeline.js";
import { driverOf } from "../setup/location.js";
import type { Stage } from "../stage.js";

const MOVES = 200;

/** An app that knows nothing of StillOpen, with its own record of what its table should hold. */
class App implements Disposable {
  readonly expected: Map<number, City>;
  readonly #database: InstanceType<typeof DatabaseSync>;
  readonly #busy: readonly number[];
  #moves = 0;

  constructor(path: string, cities: ReadonlyMap<number, City>) {
    this.expected = new Map(cities);
    this.#busy = busyCities(cities);
    this.#database = new DatabaseSync(path, { timeout: 60_000 });
    this.run(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN;
      CREATE TABLE cities (id INTEGER PRIMARY KEY, name TEXT, country TEXT, population INTEGER)`);
    const insert = this.#database.prepare("INSERT INTO cities VALUES (?, ?, ?, ?)");
    for (const [id, { name, country, population }] of cities)
      insert.run(id, name, country, population);
    this.run("COMMIT");
  }

  run(sql: string): void {
    this.#database.exec(sql);
  }

  /** Each commit moves one person. */
  work(): void {
    for (const end = this.#moves + MOVES; this.#moves < end; this.#moves++) {
      const [from, to] = [this.#busy[this.#moves], this.#busy.at(-1 - this.#moves)] as [
        number,
        number,
      ];
      this.run(
        `UPDATE cities SET population = population + iif(id = ${to}, 1, -1) WHERE id IN (${from}, ${to})`,
      );
      for (const id of [from, to]) {
        const city = this.expected.get(id) as City;
        this.expected.set(id, { ...city, population: city.population + (id === to ? 1 : -1) });
      }
    }
  }

  check(): void {
    const rows = this.#database.prepare("SELECT * FROM cities").all();
    const wrong = rows.find(({ id, ...row }) =>
      Object.entries(row).some(
        ([name, value]) => Reflect.get(this.expected.get(id) ?? {}, name) !== value,
      ),
    );
    if (wrong) throw new Error(`City ${wrong.id} is not as the app left it.`);
    if (rows.length !== this.expected.size) throw new Error(`The table has ${rows.length} cities.`);
  }

  [Symbol.dispose](): void {
    this.#database.close();
  }
}

/** Goes as an operator would, who knows only that cities are missing. */
export async function undoInSqlite({
  places,
  passphrase,
  timeline,
  witness,
}: Stage): Promise<void> {
  mkdirSync(places.database.path);
  const path = join(places.database.path, "cities.db");
  using app = new App(path, witness.loadedCities);
  await using repository = await openRepository(await driverOf(places.databaseRepository), {
    passphrase,
  });
  await using database = await sqlite(path);
  await using guard = await protect(database, repository);
  await guard.ready;
  timeline.aside(
    "protect",
    `${count(app.expected.size)} cities in cities.db, with no change to its app`,
  );

  const mistake = `DELETE FROM cities WHERE country = '${MISTAKEN_COUNTRY.code}'`;
  app.work();
  app.run(mistake);
  app.work();
  timeline.aside("mistake", `${mistake}, among ${2 * MOVES} good commits`, "red");

  const [culprit] = (await log(database, { repository, minRows: 100 })).commits;
  if (!culprit) throw new Error("The log shows no large commit.");
  const { position, tables } = culprit;
  timeline.aside(
    "log",
    `commit ${position} deleted ${count(tables.cities?.deleted ?? 0)} rows of cities`,
  );

  await using changed = await diff(database, position, { repository });
  const gone: City[] = [];
  for await (const { before } of changed.changes()) gone.push(before as City);
  const largest = gone.sort((a, b) => b.population - a.population).slice(0, 3);
  timeline.aside(
    "diff",
    `${largest.map(({ name }) => name).join(", ")} and ${count(gone.length - largest.length)} more`,
  );

  await guard.sync();
  const sql = `SELECT name, max(population) AS people FROM cities WHERE country = '${MISTAKEN_COUNTRY.code}'`;
  const [city] = await query(repository, sql, { position: position - 1 });
  timeline.aside(
    "query",
    `one commit earlier, ${city?.name} had ${count(Number(city?.people))} people`,
  );

  const undone = await undo(database, position, { repository });
  timeline.aside(
    "undo",
    `commit ${undone.position} puts ${count(undone.tables.cities?.inserted ?? 0)} cities back`,
    "green",
  );
  app.check();
  timeline.aside(
    "identical",
    `${count(app.expected.size)} cities, with every later move kept`,
    "green",
  );
}
