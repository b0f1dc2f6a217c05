/** Tells a release that is waiting to take over from the one in use. */
export const ACTIVATE = "activate";
