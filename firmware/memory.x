/* The board has 4 MiB of each. These are a common microcontroller's. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 448K
  RAM : ORIGIN = 0x20000000, LENGTH = 128K
}
