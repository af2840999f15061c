/* emberline-helper GRANT: serves one session on the socket that is its standard input, and exits
 * when that closes. Started by pkexec; docs/security.md says what each grant exposes. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "events/session.h"
#include "events/tracefs.h"
#include "helper/privilege.h"

static int
fail (const char *what, int error)
{
  fprintf (stderr, "emberline-helper: %s: %s\n", what, strerror (error));
  return 1;
}

/* The client is the user whom polkit authorised, and nobody else who holds the socket. */
static int
identify_client (struct ucred *client)
{
  const char *authorised = getenv ("PKEXEC_UID");
  socklen_t size = sizeof *client;
  char text[16];

  if (getsockopt (STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, client, &size) != 0)
    return errno;
  snprintf (text, sizeof text, "%u", client->uid);
  return authorised != NULL && strcmp (authorised, text) == 0 ? 0 : EPERM;
}

static int
serve (EmberSession *session)
{
  EmberReply reply = { .version = EMBER_WIRE_VERSION };
  EmberRequest request;
  int error = ember_wire_send (STDIN_FILENO, &reply, sizeof reply, -1);

  while (error == 0 &&
         (error = ember_wire_receive (STDIN_FILENO, &request, sizeof request, NULL)) == 0) {
    int fd;

    reply = ember_session_serve (session, &request, &fd);
    error = ember_wire_send (STDIN_FILENO, &reply, sizeof reply, fd);
    if (fd >= 0)
      close (fd);
  }
  return error == EPIPE ? 0 : error;
}

int
main (int argc, char **argv)
{
  EmberGrant grant = 0;

  while (argc == 2 && grant < EMBER_N_GRANTS &&
         strcmp (argv[1], ember_grant_get_argument (grant)) != 0)
    grant++;
  if (argc != 2 || grant == EMBER_N_GRANTS) {
    fputs ("emberline-helper is started by Emberline, not by hand.\n", stderr);
    return 2;
  }

  struct ucred client = { 0 };
  int error = identify_client (&client);
  if (error != 0)
    return fail ("cannot identify the client", error);

  /* Out of reach of the terminal's Ctrl+C: the client ends the recording in order. */
  setsid ();

  /* Several descriptors for each thread on each CPU. */
  struct rlimit files;
  if (getrlimit (RLIMIT_NOFILE, &files) == 0)
    setrlimit (RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });

  /* Takes root where it is not mounted. A failure shows when a tracepoint is asked for. */
  ember_tracefs_get ();

  error = ember_privilege_reduce (client.uid, client.gid, grant);
  if (error != 0)
    return fail ("cannot give up root", error);

  EmberSession *session = ember_session_new (grant, ember_privilege_check_owner);
  if (session == NULL)
    return fail ("cannot start", ENOMEM);
  error = serve (session);
  ember_session_free (session);
  return error != 0 ? fail ("bad request", error) : 0;
}
