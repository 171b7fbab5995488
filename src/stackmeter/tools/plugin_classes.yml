# How the classes of well-known plugins begin, and their functions, to say which one a plan needs.
jpgc-casutg: [com.blazemeter.jmeter.threads., kg.apc.jmeter.threads.]
jpgc-tst: [kg.apc.jmeter.timers.VariableThroughputTimer, __tstFeedback]
jpgc-graphs-basic:
- kg.apc.jmeter.vizualizers.ResponseTimesOverTime
- kg.apc.jmeter.vizualizers.ThreadsStateOverTime
- kg.apc.jmeter.vizualizers.TransactionsPerSecond
jpgc-graphs-additional:
- kg.apc.jmeter.vizualizers.BytesThroughputOverTime
- kg.apc.jmeter.vizualizers.ConnectTimesOverTime
- kg.apc.jmeter.vizualizers.HitsPerSecond
- kg.apc.jmeter.vizualizers.LatenciesOverTime
- kg.apc.jmeter.vizualizers.ResponseCodesPerSecond
jpgc-graphs-composite: [kg.apc.jmeter.vizualizers.Composite]
jpgc-graphs-dist:
- kg.apc.jmeter.vizualizers.ResponseTimesDistribution
- kg.apc.jmeter.vizualizers.ResponseTimesPercentiles
jpgc-graphs-vs:
- kg.apc.jmeter.vizualizers.ThroughputVsThreads
- kg.apc.jmeter.vizualizers.TimesVsThreads
jpgc-autostop: [kg.apc.jmeter.reporters.AutoStop]
jpgc-csl: [kg.apc.jmeter.reporters.ConsoleStatusLogger]
jpgc-csvars: [kg.apc.jmeter.config.VariablesFromCSV]
jpgc-dbmon: [kg.apc.jmeter.dbmon.]
jpgc-directory-listing: [com.blazemeter.jmeter.DirectoryListingConfig]
jpgc-dummy: [kg.apc.jmeter.samplers.DummySampler]
jpgc-ffw: [kg.apc.jmeter.reporters.FlexibleFileWriter]
jpgc-fifo: [kg.apc.jmeter.modifiers.Fifo, __fifoGet, __fifoPop, __fifoPut, __fifoSize]
jpgc-functions: [__MD5, __base64Decode, __base64Encode, __caseFormat, __chooseRandom, __doubleSum,
  __env, __if, __isDefined, __iterationNum, __lowercase, __strLen, __strReplace, __strReplaceRegex,
  __substring, __uppercase]
jpgc-httpraw: [kg.apc.jmeter.modifiers.RawRequestSource, kg.apc.jmeter.samplers.HTTPRawSampler]
jpgc-jmxmon: [kg.apc.jmeter.jmxmon.]
jpgc-json: [com.atlantbh.jmeter.plugins.json]
jpgc-perfmon: [kg.apc.jmeter.perfmon.]
jpgc-prmctl:
- kg.apc.jmeter.control.ParameterizedController
- kg.apc.jmeter.control.sampler.SetVariablesAction
bzm-parallel: [com.blazemeter.jmeter.controller.Parallel, com.blazemeter.jmeter.http.Parallel]
bzm-random-csv: [com.blazemeter.jmeter.RandomCSVDataSetConfig]
