if grep -q 'main(' add.c; then echo 'harness: note: your main was ignored'; fi
cc -Dmain=student_main -c add.c && cc -o add driver.c add.o
