/** The commands by task, in the order of the help, each with an example. Each is a file of this folder. */
export const TASKS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Protect data": {
    protect: "sqlite:app.db s3://backups/app --keep-within 7d",
    backup: "sqlite:app.db folder:uploads ./backups",
    mark: "sqlite:app.db before-migration",
    config: "stillopen.yml",
  },
  "Get it back": {
    restore: "s3://backups/app sqlite:restored.db --at 2027-01-01T09:30:00Z",
    list: "s3://backups/app",
  },
  "Find a bad commit, and undo it": {
    log: "sqlite:app.db --min-rows 100",
    diff: "sqlite:app.db 42 --table orders",
    query: 's3://backups/app "select count(*) from orders" --position 41',
    history: "sqlite:app.db orders 7",
    get: "s3://backups/app orders 7 --position 41",
    undo: "sqlite:app.db 42 --dry-run",
  },
  "Look after a repository": {
    status: "s3://backups/app --max-lag 5min",
    verify: "s3://backups/app --drill",
    prune: "s3://backups/app --keep-within 7d --keep-monthly 12",
    compact: "s3://backups/app",
    fold: "s3://backups/app",
    passphrase: "s3://backups/app",
    detach: "sqlite:app.db s3://backups/old",
  },
  "Work with a store": {
    import: "./bank accounts accounts.jsonl",
    export: "./bank accounts",
    hold: "./bank -- cp -a ./bank ./copy",
    recover: "./copy --surviving-logs ./bank",
  },
  "Extend StillOpen": {
    driver: "check s3://backups/scratch",
  },
};
