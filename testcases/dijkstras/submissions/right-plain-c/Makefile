CFLAGS = -g -Wall -std=gnu11

all: dijkstras generate_map
