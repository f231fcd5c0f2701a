"""What Numba's lists need at run time, over the C library's allocator, in LLVM's language.

No list leaves the thread that made it, so references are counted without atomic instructions.
"""

C_LIBRARY = {"malloc", "realloc", "free", "memset", "memcpy", "memmove", "clock_gettime"}
"""All that the finished kernel may call outside itself."""

RUNTIME = """
%block = type { i64, ptr, ptr }  ; References, destructor, data.

declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare i32 @clock_gettime(i32, ptr)

define ptr @NRT_MemInfo_new_varsize_dtor(i64 %size, ptr %destructor) {
  %new = call ptr @malloc(i64 24)
  %data = call ptr @malloc(i64 %size)
  %no_block = icmp eq ptr %new, null
  %no_data = icmp eq ptr %data, null
  %failed = or i1 %no_block, %no_data
  br i1 %failed, label %fail, label %fill
fill:
  %half = insertvalue %block { i64 1, ptr null, ptr null }, ptr %destructor, 1
  %whole = insertvalue %block %half, ptr %data, 2
  store %block %whole, ptr %new
  ret ptr %new
fail:
  ret ptr null
}

define ptr @NRT_MemInfo_data_fast(ptr %block) alwaysinline {
  %field = getelementptr %block, ptr %block, i32 0, i32 2
  %data = load ptr, ptr %field
  ret ptr %data
}

define ptr @NRT_MemInfo_varsize_realloc(ptr %block, i64 %size) {
  %field = getelementptr %block, ptr %block, i32 0, i32 2
  %old = load ptr, ptr %field
  %data = call ptr @realloc(ptr %old, i64 %size)
  store ptr %data, ptr %field
  ret ptr %data
}

define void @NRT_incref(ptr %block) alwaysinline {
  %none = icmp eq ptr %block, null
  br i1 %none, label %done, label %count
count:
  %old = load i64, ptr %block
  %new = add i64 %old, 1
  store i64 %new, ptr %block
  br label %done
done:
  ret void
}

define void @NRT_decref(ptr %block) alwaysinline {
  %none = icmp eq ptr %block, null
  br i1 %none, label %done, label %count
count:
  %old = load i64, ptr %block
  %new = sub i64 %old, 1
  store i64 %new, ptr %block
  %last = icmp eq i64 %new, 0
  br i1 %last, label %release, label %done
release:
  call void @release(ptr %block)
  br label %done
done:
  ret void
}

define void @release(ptr %block) noinline cold {
  %whole = load %block, ptr %block
  %destructor = extractvalue %block %whole, 1
  %data = extractvalue %block %whole, 2
  call void %destructor(ptr %data)
  call void @free(ptr %data)
  call void @free(ptr %block)
  ret void
}

define i64 @now(i64 %clock) {
  %time = alloca { i64, i64 }
  %id = trunc i64 %clock to i32
  call i32 @clock_gettime(i32 %id, ptr %time)
  %whole = load { i64, i64 }, ptr %time
  %seconds = extractvalue { i64, i64 } %whole, 0
  %rest = extractvalue { i64, i64 } %whole, 1
  %scaled = mul i64 %seconds, 1000000000
  %sum = add i64 %scaled, %rest
  ret i64 %sum
}
"""
