/* Stands in for Git for Windows: it fails, and says how it was started. */

#include <stdio.h>
#include <windows.h>

int main(void) {
  fprintf(stderr, "started as %s\n", GetCommandLineA());
  return 1;
}
