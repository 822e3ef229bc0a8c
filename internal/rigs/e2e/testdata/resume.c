// Adds up the ranks' numbers at each step, and resumes from its checkpoint in /shared. The last rank
// crashes, is killed or hangs when it finds a file of that name there, and all stop at one named finish.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, size, step = 0, total = 0, sums[2] = {0, 0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  FILE *file = fopen("/shared/checkpoint", "r");
  if (file && fscanf(file, "%d %d", &step, &total) != 2) {
    return 1;
  }
  if (rank == 0) {
    file = fopen("/shared/starts", "a");
    fprintf(file, "%s %d\n", argv[1], step);
    fclose(file);
  }
  while (!sums[1]) {
    if (rank == size - 1 && unlink("/shared/crash") == 0) {
      exit(3);
    }
    if (rank == size - 1 && unlink("/shared/kill") == 0) {
      raise(SIGKILL);
    }
    if (rank == size - 1 && unlink("/shared/hang") == 0) {
      sleep(3600);
    }
    int shares[2] = {rank + 1, rank == 0 && unlink("/shared/finish") == 0};
    MPI_Request request;
    MPI_Iallreduce(shares, sums, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    // Waiting would keep a core busy for as long as a peer hangs.
    for (int done = 0; !done; usleep(10000)) {
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    step++;
    total += sums[0];
    if (rank == 0) {
      file = fopen("/shared/next", "w");
      fprintf(file, "%d %d", step, total);
      fclose(file);
      rename("/shared/next", "/shared/checkpoint");
      printf("step %d\n", step);
      fflush(stdout);
    }
    usleep(200000);
  }
  MPI_Finalize();
  return 0;
}
