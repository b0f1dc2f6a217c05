/** The browser's storage could not be read or written. Nothing of the attempt was stored. */
export class StorageError extends Error {
  /** That of its class. */
  override readonly name: string = "StorageError";
}

/** There is no room on this device. The same call works once there is. */
export class StorageFullError extends StorageError {
  override readonly name = "StorageFullError";
}

/** A newer release of the SDK wrote what is stored. It is left as it is, for that release. */
export class StorageNewerError extends StorageError {
  override readonly name = "StorageNewerError";
}
