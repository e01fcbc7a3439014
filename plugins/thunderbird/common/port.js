// Where the add-on looks for the daemon. The daemon writes its own port here when it packs the add-on.
export const PORT = 8714;
