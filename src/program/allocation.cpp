// A large schedule is a few arrays of hundreds of megabytes. Faulting them in page by page takes a third of a run,
// so the program asks for huge pages, which most Linux systems give only on request.
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

void* with_huge_pages(void* block, size_t size) {
  constexpr size_t large = size_t{4} << 20;
  constexpr size_t page = 4096;
  if (!block) throw std::bad_alloc();
  if (size >= large) {
    const size_t offset = reinterpret_cast<uintptr_t>(block) % page;
    madvise(static_cast<char*>(block) - offset, size + offset, MADV_HUGEPAGE);
  }
  return block;
}

}  // namespace

void* operator new(size_t size) { return with_huge_pages(std::malloc(size > 0 ? size : 1), size); }

// std::pmr takes its memory from this one.
void* operator new(size_t size, std::align_val_t alignment) {
  const auto unit = static_cast<size_t>(alignment);
  return with_huge_pages(std::aligned_alloc(unit, (size / unit + 1) * unit), size);
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { std::free(block); }
