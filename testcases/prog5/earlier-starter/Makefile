CFLAGS = -g -Wall -Wextra
OBJECTS = prog5.o Graph.o List.o PQueue.o Dictionary.o

prog5: $(OBJECTS)
	$(CC) $(CFLAGS) -o $@ $(OBJECTS) -lm

$(OBJECTS): Graph.h List.h PQueue.h Dictionary.h

clean:
	rm -f prog5 $(OBJECTS)

.PHONY: clean
