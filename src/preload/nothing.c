/* What a 32-bit program loads in place of the library, so that its loader does not complain. */
typedef int EmberNothing;
