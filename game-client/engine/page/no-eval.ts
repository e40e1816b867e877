import { z } from "zod";

// The page's content security policy forbids eval, which zod tries as soon as a schema is made. Import this first.
z.config({ jitless: true });
