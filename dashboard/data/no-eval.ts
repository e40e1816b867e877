import { z } from "zod";

// The content security policy forbids eval, and zod tries it as soon as a schema is built. So import this first.
z.config({ jitless: true });
