import { listMessages } from "../../shared/api/messages.ts";
import type { Core, Feature } from "../feature.ts";
import { route, streamed } from "../http/route.ts";
import { writeLines } from "./formats/write-lines.ts";

export async function startRecordings({ store }: Core): Promise<Feature> {
  return {
    routes: [
      route(listMessages, ({ query: { topic, order, ...rest } }) =>
        streamed(writeLines(store.messages({ ...rest, filter: topic, newestFirst: order === "desc" })), {
          "content-type": listMessages.response,
        }),
      ),
    ],
  };
}
