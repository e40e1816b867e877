// The one thread that owns the database.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { runFileJob } from "./worker/damage/file-jobs.ts";
import { RepairSupervisor } from "./worker/repair-supervisor.ts";

const port = parentPort as MessagePort;

if (workerData.job) port.postMessage(runFileJob(workerData.job));
else void new RepairSupervisor(workerData.setup, port).start(workerData.line);
