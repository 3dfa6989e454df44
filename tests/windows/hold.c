/* hold FILE MILLISECONDS: keeps a file open as Python and most editors do, so that it cannot be replaced. */

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int count, char **arguments) {
  if (count != 3 || !fopen(arguments[1], "r")) return 1;
  puts("open");
  fflush(stdout);
  Sleep(atoi(arguments[2]));
  return 0;
}
