// The process that decodes binary payloads.
import { serveConsole } from "../../../rpc/process-channel.ts";
import { decoderTasks, type Schemas, type Tasks } from "./tasks.ts";

// A failed guess throws, and its stack would cost more than the decoding.
Error.stackTraceLimit = 0;

const tasks: Tasks = decoderTasks(serveConsole<Tasks, Schemas>(() => tasks).remote());
