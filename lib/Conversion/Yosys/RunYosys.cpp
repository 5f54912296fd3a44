//===- RunYosys.cpp - Yosys in a subprocess -------------------------------===//

#include "Yosys.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

static Expected<std::string> requireVariable(StringRef name) {
  if (std::optional<std::string> value = sys::Process::GetEnv(name))
    return *value;
  return createStringError("cannot run Yosys: " + name +
                           " is not set; `./dev opt` and `scytale` set it");
}

static Error writeFile(const std::string &path, StringRef text) {
  std::error_code error;
  raw_fd_ostream file(path, error);
  if (!error) {
    file << text;
    file.close();
    error = file.error();
    file.clear_error();
  }
  return error ? createFileError(path, error) : Error::success();
}

/// Yosys marks the cause of a failure, and Python puts it last.
static std::string readCause(const std::string &logPath) {
  constexpr StringLiteral mark = "ERROR: ";
  auto log = MemoryBuffer::getFile(logPath);
  StringRef text = log ? (*log)->getBuffer().rtrim() : "";
  if (text.contains(mark))
    return text.rsplit(mark).second.split('\n').first.str();
  return text.substr(text.rfind('\n') + 1).str();
}

Expected<std::unique_ptr<MemoryBuffer>> scytale::runYosys(StringRef rtlil,
                                                          StringRef command) {
  Expected<std::string> python = requireVariable("SCYTALE_PYTHON");
  if (!python)
    return python.takeError();
  Expected<std::string> launcher = requireVariable("SCYTALE_YOSYS_LAUNCHER");
  if (!launcher)
    return launcher.takeError();
  Expected<std::string> plugin = requireVariable("SCYTALE_YOSYS_PLUGIN");
  if (!plugin)
    return plugin.takeError();

  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("scytale", folder))
    return createStringError("cannot make a scratch folder for Yosys: " +
                             error.message());
  auto cleanUp = make_scope_exit([&] {
    // A folder that will not go must not hide the result.
    [[maybe_unused]] std::error_code error =
        sys::fs::remove_directories(folder);
  });
  auto inFolder = [&](StringRef name) { return (folder + "/" + name).str(); };
  if (Error error = writeFile(inFolder("in.il"), rtlil))
    return error;

  std::string log = inFolder("log");
  std::string reason;
  int status = sys::ExecuteAndWait(
      *python,
      {*python, *launcher, "--folder", folder, "--plugin", *plugin,
       "read_rtlil in.il", command, "write_scytale out.mlir"},
      /*Env=*/std::nullopt, /*Redirects=*/{StringRef(), log, log},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &reason);
  if (status < 0)
    return createStringError("Yosys did not finish: " + reason);
  if (status > 0)
    return createStringError("Yosys failed with status " + Twine(status) +
                             ": " + readCause(log));
  auto result = MemoryBuffer::getFile(inFolder("out.mlir"));
  if (!result)
    return createStringError("Yosys left no netlist: " +
                             result.getError().message());
  return std::move(*result);
}
