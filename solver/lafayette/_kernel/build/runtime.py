"""The memory management that Numba's lists need, written in LLVM IR over `malloc` and `free`.

No list leaves the thread that made it, so references are counted without atomic instructions.
Most are short, and fit in the one block that they start with.
"""

C_LIBRARY = {"malloc", "free", "memset", "memcpy", "memmove", "clock_gettime"}
"""All that the finished kernel may call outside itself."""


def runtime_for(pointer_bits: int) -> str:
    """Return the runtime for a machine whose pointers, and so C's `size_t`, have this width."""
    return _RUNTIME.replace("SIZE_T", f"i{pointer_bits}")


_RUNTIME = """
; References, destructor, data, the data's room in bytes, and the first room.
%block = type { i64, ptr, ptr, i64, [992 x i8] }

declare ptr @malloc(SIZE_T)
declare void @free(ptr)
declare i32 @clock_gettime(i32, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define ptr @allocate(i64 %size) alwaysinline {
  %wide = zext i64 %size to i128 ; LLVM has no cast between equal widths, so this takes two.
  %bytes = trunc i128 %wide to SIZE_T
  %data = call ptr @malloc(SIZE_T %bytes)
  ret ptr %data
}

define ptr @NRT_MemInfo_new_varsize_dtor(i64 %size, ptr %destructor) {
  %new = call ptr @allocate(i64 1024)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %fail, label %fill
fill:
  %first = getelementptr %block, ptr %new, i32 0, i32 4
  %a = insertvalue { i64, ptr, ptr, i64 } { i64 1, ptr null, ptr null, i64 992 }, ptr %destructor, 1
  %b = insertvalue { i64, ptr, ptr, i64 } %a, ptr %first, 2
  store { i64, ptr, ptr, i64 } %b, ptr %new
  %data = call ptr @NRT_MemInfo_varsize_realloc(ptr %new, i64 %size)
  %no_data = icmp eq ptr %data, null
  %result = select i1 %no_data, ptr null, ptr %new
  ret ptr %result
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
  %room_field = getelementptr %block, ptr %block, i32 0, i32 3
  %old = load ptr, ptr %field
  %room = load i64, ptr %room_field
  %fits = icmp ule i64 %size, %room
  br i1 %fits, label %stay, label %grow
stay:
  ret ptr %old
grow:
  %more = shl i64 %size, 1
  %data = call ptr @allocate(i64 %more)
  %failed = icmp eq ptr %data, null
  br i1 %failed, label %fail, label %move
move:
  call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %old, i64 %room, i1 false)
  call void @free_data(ptr %block)
  store ptr %data, ptr %field
  store i64 %more, ptr %room_field
  ret ptr %data
fail:
  ret ptr null
}

define void @free_data(ptr %block) {
  %data = call ptr @NRT_MemInfo_data_fast(ptr %block)
  %first = getelementptr %block, ptr %block, i32 0, i32 4
  %is_first = icmp eq ptr %data, %first
  br i1 %is_first, label %done, label %release
release:
  call void @free(ptr %data)
  br label %done
done:
  ret void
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

define void @release(ptr %block) noinline {
  %field = getelementptr %block, ptr %block, i32 0, i32 1
  %destructor = load ptr, ptr %field
  %data = call ptr @NRT_MemInfo_data_fast(ptr %block)
  call void %destructor(ptr %data)
  call void @free_data(ptr %block)
  call void @free(ptr %block)
  ret void
}

define i64 @now(i64 %clock) {
  %time = alloca { i64, i64 }
  store { i64, i64 } zeroinitializer, ptr %time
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
