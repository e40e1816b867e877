import type { Command } from "commander";

export function addRollout(_program: Command): void {}
