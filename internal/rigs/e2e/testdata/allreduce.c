// Each rank adds its number plus one, and says where it ran and which GPUs it was given.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, size, sum;
  char host[256];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int share = rank + 1;
  MPI_Allreduce(&share, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  gethostname(host, sizeof host);
  const char *gpus = getenv("NVIDIA_VISIBLE_DEVICES");
  printf("RESULT rank=%d size=%d sum=%d host=%s gpus=%s\n", rank, size, sum, host, gpus ? gpus : "unset");
  MPI_Finalize();
  return 0;
}
