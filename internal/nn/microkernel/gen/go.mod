module github.com/stance/stance/internal/nn/microkernel/gen

go 1.27.0
