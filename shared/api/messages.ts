import { z } from "zod";
import { filterSchema } from "../protocol/filters.ts";
import { endpoint, queryNumber, rangeQuery } from "./endpoint.ts";

export const listMessages = endpoint({
  method: "GET",
  path: "/api/messages",
  summary: "The raw recording in a range of Unix milliseconds, as JSON Lines in order of arrival time",
  query: rangeQuery.extend({
    topic: filterSchema.optional(),
    order: z.enum(["asc", "desc"]).optional(),
    limit: queryNumber.int().min(1).optional(),
  }),
  response: "application/x-ndjson",
});
